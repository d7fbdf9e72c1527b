//! The docs are true of the binary. With `INSTA_UPDATE=always`, what can be made from it is written
//! again.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::*;

fn pages() -> Vec<PathBuf> {
    ["docs/**/*.md", "README.md", "AGENTS.md"]
        .iter()
        .flat_map(|pattern| glob::glob(&format!("{ROOT}/{pattern}")).unwrap())
        .map(Result::unwrap)
        .collect()
}

/// Asserts that `page` holds `expected`, or makes it so.
fn assert_page(page: &Path, expected: &str) {
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(page, expected).unwrap();
    }
    let found = fs::read_to_string(page).unwrap();
    assert!(
        found == expected,
        "{} is out of date, and should be:\n{expected}",
        page.display()
    );
}

/// Someone who follows one page, in a home of their own.
struct Reader {
    home: Home,
    config: String,
    ids: Vec<String>,
    /// A lock that stands for the service.
    _service: fs::File,
}

impl Reader {
    fn new() -> Self {
        let home = Home::new();
        fs::create_dir(home.path("bin")).unwrap();
        std::os::unix::fs::symlink(BIN, home.path("bin/tickler")).unwrap();
        let path = format!(
            "{}:{}",
            home.path("bin").display(),
            std::env::var("PATH").unwrap()
        );
        let service =
            fs::File::open(home.write(".tickler/ticklers.json.processes/delivery-docs.flock", ""))
                .unwrap();
        service.lock().unwrap();
        Self {
            _service: service,
            home: home
                // No page rings, so any file can stand for the bus.
                .with("DBUS_SESSION_BUS_ADDRESS", "unix:path=bin")
                .with("DISPLAY", ":0")
                .with("TICKLER_NO_DESKTOP", "")
                .with("PATH", path)
                .with("TZ", "Europe/Berlin")
                .with("NO_COLOR", "1")
                .at("2026-12-25T11:00:00Z"),
            config: String::new(),
            ids: Vec::new(),
        }
    }

    /// Returns the page, with the real output below each command of its `console` blocks.
    fn follow(mut self, page: &str) -> String {
        let mut result = String::new();
        for (index, part) in page.split("```").enumerate() {
            let block = part.split_once('\n').filter(|_| index % 2 == 1);
            let mut part = part.to_owned();
            match block {
                Some(("console", lines)) => part = format!("console\n{}", self.run(lines)),
                Some(("toml", tables)) => self.configure(tables),
                Some(("sh", lines)) => self.check_flags(lines),
                Some(_) => {}
                None => self.set_clock(&part),
            }
            result += if index == 0 { "" } else { "```" };
            result += &part;
        }
        result
    }

    fn set_clock(&mut self, prose: &str) {
        if let Some((_, rest)) = prose.split_once("<!-- at ") {
            self.home = self.home.at(rest.split(' ').next().unwrap());
        }
    }

    fn configure(&mut self, tables: &str) {
        self.config += tables;
        self.home.configure(&self.config);
        let report = self.home.run("doctor").out;
        for mistake in ["config.toml: line", "Nothing is escalated"] {
            assert!(!report.contains(mistake), "{report}");
        }
    }

    /// The commands of an `sh` block need other programs or a network, so they are only parsed.
    fn check_flags(&self, lines: &str) {
        // Each command of a line must get its own `--help`, or it would really run.
        let commands = lines.split(['\n', '&', ';']);
        for line in commands.filter_map(|command| command.trim_start().strip_prefix("tickler ")) {
            let arguments = line.split(['#', '>', '|']).next().unwrap();
            let arguments = arguments.split(" -- ").next().unwrap();
            // A run's answer takes every word to the end of the line.
            let arguments = if arguments.starts_with("answer ") {
                "answer"
            } else {
                arguments
            };
            let command = format!("tickler {arguments} --help");
            Output::of(self.home.program("sh").args(["-c", &command]), "").exits(0);
        }
    }

    fn run(&mut self, lines: &str) -> String {
        let mut transcript = String::new();
        for command in lines.lines().filter_map(|line| line.strip_prefix("$ ")) {
            let mut terminal = self.home.program("script");
            terminal.args(["-qec", &format!("stty cols 100; {command}"), "/dev/null"]);
            let Output { code, out, .. } = Output::of(&mut terminal, "");
            assert!(
                (code == 0 || (code == 1 && command.contains("check")))
                    != command.ends_with("# refused"),
                "{command}: {out}"
            );
            write!(transcript, "$ {command}\n{}", self.made_constant(&out)).unwrap();
        }
        transcript
    }

    /// Replaces the home's path and the random ids.
    fn made_constant(&mut self, output: &str) -> String {
        let printed = output
            .split(|c: char| !c.is_ascii_hexdigit() && c != '-')
            .filter(|word| word.len() == 36)
            .map(str::to_owned);
        for id in printed.chain(self.home.exported_ids()) {
            if !self.ids.contains(&id) {
                self.ids.push(id);
            }
        }
        let mut output = output.replace(
            self.home.path("").to_str().unwrap().trim_end_matches('/'),
            "/home/you",
        );
        for (number, id) in (1_u32..).zip(&self.ids) {
            let short = format!("{:08x}", number.wrapping_mul(0x9e37_79b1));
            output = output
                .replace(id, &format!("{short}-2f1d-4c0a-9d57-6f1e0b8a3c44"))
                .replace(&id[..8], &short);
        }
        output
            .lines()
            .map(|line| format!("{}\n", line.trim_end()))
            .collect()
    }
}

#[test]
fn every_example_prints_what_its_page_shows() {
    for page in pages() {
        assert_page(
            &page,
            &Reader::new().follow(&fs::read_to_string(&page).unwrap()),
        );
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let words = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        words
            .chars()
            .filter(|c| c.is_alphanumeric() || *c == '-')
            .collect()
    };
    for page in pages() {
        for rest in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let text = fs::read_to_string(target).unwrap_or_default();
            let mut headings = text.lines().filter(|line| line.starts_with('#'));
            let is_found = headings.any(|line| anchor(line) == heading);
            assert!(
                is_found || (heading.is_empty() && !text.is_empty()),
                "{}: {link}",
                page.display()
            );
        }
    }
}

#[test]
fn the_page_of_flags_is_the_help_of_every_command() {
    let home = Home::new();
    let mut page = "# Flags\n\n```sh\ntickler snooze --help\n```\n\nThis page is made from what \
                    each command's `--help` prints. [Commands](commands.md) has their rules.\n"
        .to_owned();
    // The completion script is the one output that names every command and subcommand.
    let script = home.ok("completions bash").out;
    let commands = script
        .lines()
        .filter_map(|line| line.trim().strip_prefix("cmd=\"tickler__"))
        .map(|name| name.trim_end_matches('"').replace("subcmd__", ""));
    let mut names: Vec<String> = commands
        .filter(|name| !name.contains("help") && !["ring", "watch__job"].contains(&name.as_str()))
        .map(|name| match name.strip_prefix("setup__") {
            Some(rest) => format!("setup {}", rest.replace("__", "-")),
            None => name.replace("__", "-"),
        })
        .collect();
    names.sort();
    names.dedup();
    assert!(names.contains(&"setup claude-code".to_owned()), "{names:?}");
    for name in names {
        let help = home.ok(&format!("{name} --help")).out;
        write!(page, "\n## {name}\n\n```text\n{help}```\n").unwrap();
    }
    assert_page(&Path::new(ROOT).join("docs/reference/flags.md"), &page);
}

fn argument_rows(schema: &Value, prefix: &str, page: &mut String) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let kind = match property["enum"].as_array() {
            Some(choices) => choices.iter().map(text).collect::<Vec<_>>().join(", "),
            None => text(&property["type"]),
        };
        let meaning = property["description"].as_str().unwrap_or_default();
        writeln!(page, "| `{prefix}{name}` | {kind} | {meaning} |").unwrap();
        argument_rows(property, &format!("{name}."), page);
    }
}

#[test]
fn the_page_of_arguments_is_the_schema_of_every_tool() {
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {} });
    let listing = Output::of(&mut Home::new().command(""), &request.to_string()).json();
    let mut page = "# Arguments\n\n```json\n{ \"name\": \"tickler_snooze\", \"arguments\": { \
                    \"id\": \"invoice\", \"until\": \"monday morning\" } }\n```\n\nThis page is \
                    made from the server's `tools/list`. An argument with no description means \
                    what the [flag](flags.md) of that name does.\n[MCP tools](tools.md) has their \
                    rules.\n"
        .to_owned();
    for tool in listing["result"]["tools"].as_array().unwrap() {
        writeln!(
            page,
            "\n## {}\n\n{}\n",
            text(&tool["name"]),
            text(&tool["description"])
        )
        .unwrap();
        page += "| argument | type | meaning |\n| --- | --- | --- |\n";
        argument_rows(&tool["inputSchema"], "", &mut page);
    }
    assert_page(&Path::new(ROOT).join("docs/reference/arguments.md"), &page);
}

/// The error about an unknown key lists the keys that the source has for that table.
#[test]
fn the_page_of_the_config_has_every_key_and_no_other() {
    let page = fs::read_to_string(format!("{ROOT}/docs/reference/config.md")).unwrap();
    let sections: Vec<&str> = page.split("\n## `").skip(1).collect();
    assert_eq!(sections.len(), 11);
    for section in sections {
        let (table, rows) = section.split_once('`').unwrap();
        let first_cells = rows
            .lines()
            .filter_map(|row| row.strip_prefix("| `")?.split('|').next());
        let documented: Vec<&str> = first_cells
            .flat_map(|cell| cell.split(['`', ',', ' ']))
            .filter(|key| !key.is_empty())
            .collect();
        // The variables follow the last table, and are not keys.
        let documented = documented
            .into_iter()
            .filter(|key| *key != key.to_uppercase())
            .collect();
        let home = Home::new();
        home.configure(&format!("{table}\nunknown = 1"));
        let report = home.run("doctor").out
            + &home
                .run("create x --due 1h --when NAME:x")
                .err
                .replace("\nhint: ", "; ");
        let keys = report
            .split_once("no such key; use ")
            .unwrap()
            .1
            .split(['.', '\n'])
            .next()
            .unwrap();
        assert_eq!(
            sorted(documented),
            sorted(keys.split(", ").collect()),
            "{table}"
        );
        // A key that the messages do not know would be told to take "something else".
        for key in keys.split(", ") {
            home.configure(&format!("{table}\n{key} = -0.5"));
            let report = home.run("doctor").out + &home.run("create x --due 1h --when NAME:x").err;
            assert!(
                report.contains(&format!("key {key}: it must be")),
                "{report}"
            );
            assert!(!report.contains("something else"), "{report}");
        }
    }
}
