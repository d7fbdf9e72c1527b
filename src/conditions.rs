//! What a tickler can wait for. Only the config names a program; stored text is one argument to it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::SignedDuration;

use crate::settings::Config;
use crate::settings::environment::expand_home;
use crate::support::error::Parsed;
use crate::support::process;
use crate::support::text::{one_line, quote, shorten};

const USUAL_PAUSE: SignedDuration = SignedDuration::from_mins(5);
/// Looking for a file costs next to nothing.
const FILE_PAUSE: SignedDuration = SignedDuration::from_secs(5);
const USUAL_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Condition {
    /// `NAME:ARG`, as it is stored.
    pub text: String,
    pub every: SignedDuration,
    timeout: Duration,
    argument: String,
    folder: PathBuf,
    kind: Kind,
}

enum Kind {
    File,
    PullRequest,
    Program(Vec<String>),
}

pub enum Finding {
    /// With any detail, as words to follow "was met".
    Met(String),
    NotYet,
}

impl Condition {
    /// Used at create, and again before each test, since the store and the config can both be edited.
    pub fn read(text: &str, folder: &Path, config: &Config) -> Parsed<Self> {
        let (name, argument) = text.split_once(':').unwrap_or((text, ""));
        let (name, mut argument) = (name.trim().to_lowercase(), argument.trim().to_owned());
        if argument.starts_with('-') || argument.contains('\0') {
            return Err(format!(
                "{} could pass for an option; for a file, start it with ./",
                quote(&argument)
            ));
        }
        let section =
            config.conditions.iter().find(|section| section.name == name).cloned().unwrap_or_default();
        let blame = |problem: String| config.blame(&problem).to_string();
        section.allow_only(&["argv", "every", "timeout"]).map_err(blame)?;
        let kind = match (section.argv("[\"is-deployed\", \"{arg}\"]").map_err(blame)?, name.as_str()) {
            (Some(argv), _) => Kind::Program(argv),
            (None, "file") if argument.is_empty() => {
                return Err("file needs a path, as in file:done.txt".to_owned());
            }
            (None, "file") => {
                let path = folder.join(expand_home(Path::new(&argument))?);
                argument = std::path::absolute(&path).unwrap_or(path).to_string_lossy().into_owned();
                Kind::File
            }
            (None, "pr") => {
                argument = argument.trim_start_matches('#').to_owned();
                let is_url = argument.starts_with("https://") && !argument.contains(char::is_whitespace);
                if argument.parse::<u64>().is_err() && !is_url {
                    return Err(format!(
                        "{} is no pull request; give its number or its URL, as in pr:12",
                        quote(&argument)
                    ));
                }
                Kind::PullRequest
            }
            (None, _) => {
                config.readable().map_err(|error| error.to_string())?;
                let known: String =
                    config.conditions.iter().map(|section| format!(", {}", section.name)).collect();
                let (name, path) = (quote(&name), config.path.display());
                return Err(format!(
                    "{name} is not a condition; use one of file, pr{known}, or give it an argv in {path}"
                ));
            }
        };
        let usual = if matches!(kind, Kind::File) { FILE_PAUSE } else { USUAL_PAUSE };
        let every = section.duration("every").map_err(blame)?.unwrap_or(usual);
        let timeout = section.timeout().map_err(blame)?.unwrap_or(USUAL_TIMEOUT);
        Ok(Self {
            text: format!("{name}:{argument}"),
            every,
            timeout,
            argument,
            folder: folder.to_owned(),
            kind,
        })
    }

    /// An error is a fault: neither yes nor no.
    pub fn test(&self) -> Parsed<Finding> {
        let met = |is_met: bool| if is_met { Finding::Met(String::new()) } else { Finding::NotYet };
        match &self.kind {
            Kind::File => Path::new(&self.argument).try_exists().map(met).map_err(|error| error.to_string()),
            Kind::Program(argv) => self
                .run(&process::fill(argv, &[("{arg}", &self.argument)]), &[0, 1])
                .map(|(code, _)| met(code == 0)),
            Kind::PullRequest => {
                // gh exits 1 for any failure, so only its output says "not yet".
                let (_, output) = self
                    .run(&["gh", "pr", "view", &self.argument, "--json", "state"].map(str::to_owned), &[0])?;
                match serde_json::from_str::<serde_json::Value>(&output).unwrap_or_default()["state"].as_str()
                {
                    Some("OPEN") => Ok(Finding::NotYet),
                    Some(state @ ("MERGED" | "CLOSED")) => {
                        Ok(Finding::Met(format!(": it is {}", state.to_lowercase())))
                    }
                    _ => {
                        Err(format!("gh printed {}, which is no pull request's state", quote(output.trim())))
                    }
                }
            }
        }
    }

    /// Its exit code, which is one of `expected`, and its output.
    fn run(&self, argv: &[String], expected: &[i32]) -> Parsed<(i32, String)> {
        let program = &argv[0];
        // A relative path would be looked for in whatever folder the tickler names.
        if Path::new(program).is_relative() && program.contains(['/', '\\']) {
            return Err(format!("{program} is a relative path; give a program on PATH, or its full path"));
        }
        if !self.folder.is_dir() {
            return Err(format!("its folder, {}, is gone", self.folder.display()));
        }
        let ended = process::run(argv, Some(&self.folder), b"", self.timeout)
            .map_err(|error| format!("cannot run {program}: {error}"))?;
        let status =
            ended.status.ok_or_else(|| format!("{program} ran for {:?} and was stopped", self.timeout))?;
        let complaint = || {
            format!("{program} ended with {status}. {}", one_line(&shorten(ended.stderr.trim(), 300, |_| 1)))
        };
        Ok((status.code().filter(|code| expected.contains(code)).ok_or_else(complaint)?, ended.stdout))
    }
}
