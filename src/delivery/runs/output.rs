//! Reads what an agent's program has printed.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::RunError;
use crate::settings::RunFormat;

/// What a program's output says of its run.
#[derive(Debug, Default)]
pub struct Account {
    pub result: Option<String>,
    /// Why the run failed, whatever its exit code.
    pub error: Option<RunError>,
    pub cost: Option<f64>,
    /// The program and the arguments that resume the conversation.
    pub resume: Option<Vec<String>>,
}

/// Reads a program's output.
pub fn read(format: RunFormat, stdout: &str, stderr: &str) -> Account {
    let account = match format {
        RunFormat::Text => Some(Account {
            result: Some(stdout.to_owned()),
            ..Account::default()
        }),
        RunFormat::Claude => claude(stdout),
        RunFormat::Codex => codex(stdout),
        RunFormat::Gemini => gemini(stdout).or_else(|| gemini(stderr)),
    };
    account.unwrap_or_else(|| Account {
        result: Some(stdout.to_owned()),
        error: Some(RunError::NoResult),
        ..Account::default()
    })
}

/// Iterates over the JSON values that start at the start of a line, the last first. A program may
/// print warnings around them.
fn values_from_end<T: DeserializeOwned>(text: &str) -> impl Iterator<Item = T> {
    let starts = text.rmatch_indices(['{', '[']).map(|(index, _)| index);
    starts
        .filter(|&index| index == 0 || text[..index].ends_with('\n'))
        .take(MAX_VALUES_TRIED)
        .filter_map(|index| {
            serde_json::Deserializer::from_str(&text[index..])
                .into_iter()
                .next()?
                .ok()
        })
}

/// The result is among the last things that a program prints. The limit keeps junk from costing
/// much time.
const MAX_VALUES_TRIED: usize = 50;

/// An id that could pass for an option is never put in a command.
fn resume(command: [&str; 2], session: Option<String>) -> Option<Vec<String>> {
    let session = session.filter(|session| !session.starts_with('-') && session.len() <= 200)?;
    Some(
        command
            .into_iter()
            .map(str::to_owned)
            .chain([session])
            .collect(),
    )
}

fn denied(mut tools: Vec<String>) -> Option<RunError> {
    tools.sort();
    tools.dedup();
    (!tools.is_empty()).then_some(RunError::Denied(tools))
}

/// Claude Code prints one object, or with `verbose` a list that ends in it. Its `subtype` may be
/// `success` after an error.
fn claude(stdout: &str) -> Option<Account> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Message {
        is_error: Option<bool>,
        subtype: Option<String>,
        result: Option<String>,
        errors: Vec<String>,
        permission_denials: Vec<Denial>,
        session_id: Option<String>,
        total_cost_usd: Option<f64>,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Denial {
        tool_name: String,
    }

    let last_message = |value: serde_json::Value| match value {
        serde_json::Value::Array(mut messages) => messages.pop(),
        message => Some(message),
    };
    let mut messages = values_from_end(stdout)
        .filter_map(last_message)
        .filter_map(|value| Message::deserialize(value).ok());
    let mut message =
        messages.find(|message| message.is_error.is_some() || message.result.is_some())?;
    let error = if message.is_error == Some(true) {
        let causes = message
            .result
            .take()
            .into_iter()
            .chain(message.errors)
            .reduce(|all, cause| format!("{all}; {cause}"));
        Some(RunError::Reported(
            causes.or(message.subtype).unwrap_or_default(),
        ))
    } else {
        denied(
            message
                .permission_denials
                .into_iter()
                .map(|denial| denial.tool_name)
                .collect(),
        )
    };
    Some(Account {
        result: message.result,
        error,
        cost: message.total_cost_usd,
        resume: resume(["claude", "--resume"], message.session_id),
    })
}

/// Codex prints an event on each line. It cancels a tool that needs approval, and goes on.
fn codex(stdout: &str) -> Option<Account> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Event {
        #[serde(rename = "type")]
        kind: String,
        thread_id: Option<String>,
        item: Item,
        error: Option<Problem>,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Item {
        #[serde(rename = "type")]
        kind: String,
        text: Option<String>,
        tool: Option<String>,
        status: String,
        error: Option<Problem>,
    }

    let mut account = Account::default();
    let mut denied_tools = Vec::new();
    let mut has_ended = false;
    for event in stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<Event>(line).ok())
    {
        let Event { item, .. } = event;
        let was_cancelled = item.error.is_some_and(|error| {
            ["cancelled", "approval", "rejected"]
                .iter()
                .any(|word| error.message.contains(word))
        });
        match event.kind.as_str() {
            "thread.started" => account.resume = resume(["codex", "resume"], event.thread_id),
            "item.completed" if item.kind == "agent_message" => account.result = item.text,
            "item.completed" if was_cancelled || item.status == "declined" => {
                denied_tools.push(item.tool.unwrap_or(item.kind))
            }
            "turn.completed" => has_ended = true,
            "turn.failed" => {
                account.error = Some(RunError::Reported(event.error.unwrap_or_default().message))
            }
            _ => {}
        }
    }
    account.error = account.error.or_else(|| denied(denied_tools));
    (has_ended || account.error.is_some()).then_some(account)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Problem {
    message: String,
}

/// Gemini CLI prints one object, which for an error is at the end of stderr. It does not offer a
/// tool that needs approval, so a call of one fails without ever being accepted.
fn gemini(output: &str) -> Option<Account> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Message {
        session_id: Option<String>,
        response: Option<String>,
        error: Option<Problem>,
        stats: Stats,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Stats {
        tools: Tools,
    }

    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Tools {
        by_name: BTreeMap<String, Calls>,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Calls {
        success: u32,
        fail: u32,
        decisions: BTreeMap<String, u32>,
    }

    let was_denied = |calls: &Calls| {
        let was_never_accepted = calls.fail > 0
            && calls.success == 0
            && calls.decisions.values().all(|&count| count == 0);
        was_never_accepted
            || calls
                .decisions
                .get("reject")
                .is_some_and(|&count| count > 0)
    };
    let message = values_from_end::<Message>(output)
        .find(|message| message.response.is_some() || message.error.is_some())?;
    let denied_tools = message
        .stats
        .tools
        .by_name
        .into_iter()
        .filter(|(_, calls)| was_denied(calls))
        .map(|(name, _)| name);
    Some(Account {
        result: message.response,
        error: message
            .error
            .map(|error| RunError::Reported(error.message))
            .or_else(|| denied(denied_tools.collect())),
        cost: None,
        resume: resume(["gemini", "--resume"], message.session_id),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn summary(format: RunFormat, stdout: &str, stderr: &str) -> String {
        let Account {
            result,
            error,
            cost,
            resume,
        } = read(format, stdout, stderr);
        format!(
            "{result:?} {error:?} {cost:?} {:?}",
            resume.map(|words| words.join(" "))
        )
    }

    #[test]
    fn claude_code() {
        let read = |stdout| summary(RunFormat::Claude, stdout, "");
        assert_eq!(
            read(
                "a warning\n[{\"type\":\"system\"},{\"is_error\":false,\"result\":\"ok\",\"\
                 session_id\":\"s\",\"total_cost_usd\":0.5}]"
            ),
            r#"Some("ok") None Some(0.5) Some("claude --resume s")"#
        );
        assert_eq!(
            read(
                r#"{"subtype":"error_max_turns","is_error":true,"errors":["too many turns"],"session_id":"-x"}"#
            ),
            r#"None Some(Reported("too many turns")) None None"#
        );
        assert_eq!(
            read(
                r#"{"result":"no","permission_denials":[{"tool_name":"Bash"},{"tool_name":"Bash"}]}"#
            ),
            r#"Some("no") Some(Denied(["Bash"])) None None"#
        );
        assert_eq!(
            read("Not logged in"),
            r#"Some("Not logged in") Some(NoResult) None None"#
        );
    }

    #[test]
    fn codex_cli() {
        let read = |lines: &[&str]| summary(RunFormat::Codex, &lines.join("\n"), "");
        let started = r#"{"type":"thread.started","thread_id":"t"}"#;
        let answer = r#"{"type":"item.completed","item":{"type":"agent_message","text":"ok"}}"#;
        let cancelled = r#"{"type":"item.completed","item":{"tool":"x","error":{"message":"MCP tool call cancelled"}}}"#;
        let ended = r#"{"type":"turn.completed"}"#;
        assert_eq!(
            read(&[started, answer, ended]),
            r#"Some("ok") None None Some("codex resume t")"#
        );
        assert!(read(&[cancelled, answer, ended]).contains(r#"Denied(["x"])"#));
        assert!(
            read(&[r#"{"type":"turn.failed","error":{"message":"400"}}"#])
                .contains(r#"Reported("400")"#)
        );
        assert!(read(&[started, answer]).contains("NoResult"));
    }

    #[test]
    fn gemini_cli() {
        let with_calls = |decisions: &str| {
            format!(
                r#"{{"response":"ok","stats":{{"tools":{{"byName":{{"x":{{"fail":1,"decisions":{decisions}}}}}}}}}}}"#
            )
        };
        assert_eq!(
            summary(RunFormat::Gemini, &with_calls(r#"{"accept":1}"#), ""),
            r#"Some("ok") None None None"#
        );
        assert!(
            summary(RunFormat::Gemini, &with_calls(r#"{"accept":0}"#), "")
                .contains(r#"Denied(["x"])"#)
        );
        let stderr = "Error {\n  status: 400\n}\n{\n  \"error\": {\"message\": \"no credit\"}\n}\n";
        assert!(summary(RunFormat::Gemini, "", stderr).contains(r#"Reported("no credit")"#));
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn junk_is_never_a_success_without_a_result(
            output in r#"(\{|\}|\[|\]|\n|"type"|"item"|:|,|null|é|.){0,20}"#,
        ) {
            for format in [RunFormat::Claude, RunFormat::Codex, RunFormat::Gemini] {
                prop_assert!(read(format, &output, &output).error.is_some());
            }
        }
    }
}
