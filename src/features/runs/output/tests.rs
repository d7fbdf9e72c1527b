//! Tests of the readers, on what the three programs print.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::testing::seeded;

fn summary(format: RunFormat, stdout: &str, stderr: &str) -> String {
    let RunOutput {
        result,
        error,
        cost,
        session,
        ..
    } = read(format, stdout, stderr);
    let resume = session
        .as_deref()
        .and_then(|session| super::resume_command(format, session));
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
        read(r#"{"result":"no","permission_denials":[{"tool_name":"Bash"},{"tool_name":"Bash"}]}"#),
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
fn codex_is_denied_without_an_event() {
    let stdout = "{\"type\":\"thread.started\",\"thread_id\":\"t\"}\n{\"type\":\"turn.completed\"}";
    let error_after = |output: &str| {
        let call = json!({ "payload": { "type": "function_call", "call_id": "c", "arguments": "{\"cmd\":\"touch z\"}" } });
        let answer = json!({ "payload": { "type": "function_call_output", "call_id": "c", "output": output } });
        format!(
            "{:?}",
            super::codex::read(stdout, "", |_| Some(format!("{call}\n{answer}")))
                .unwrap()
                .error
        )
    };
    for output in [
        "Process exited with code 1\nOutput:\ntouch: Read-only file system",
        "patch rejected: writing is blocked",
    ] {
        assert_eq!(error_after(output), r#"Some(Denied(["touch z"]))"#);
    }
    assert_eq!(
        error_after("Process exited with code 0\nOutput:\nRead-only file system"),
        "None"
    );
}

#[test]
fn a_conversation_that_was_cut_off_keeps_its_last_words() {
    let stdout = json!({ "type": "assistant", "session_id": "s", "message": { "content": [{ "text": "half" }] } });
    assert_eq!(
        summary(RunFormat::Claude, &stdout.to_string(), ""),
        r#"Some("half") Some(NoResult) None Some("claude --resume s")"#
    );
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
        summary(RunFormat::Gemini, &with_calls(r#"{"accept":0}"#), "").contains(r#"Denied(["x"])"#)
    );
    let bad_arguments = with_calls("{}").replace("\"x\"", "\"read_file\"");
    assert_eq!(
        summary(RunFormat::Gemini, &bad_arguments, ""),
        r#"Some("ok") None None None"#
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
