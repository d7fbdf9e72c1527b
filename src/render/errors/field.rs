//! What each front end calls an input.

use crate::error::Field;
use crate::support::text::quote;

/// Returns the name of the MCP argument, or of the environment variable.
pub fn in_tool(field: &Field) -> String {
    match field {
        Field::Argument(path) => path.clone(),
        Field::UnknownArgument(path) => quote(path),
        _ => spellings(field).0.to_owned(),
    }
}

/// Returns the flag, or the name of an argument that has none.
pub fn on_command_line(field: &Field) -> &'static str {
    spellings(field).1
}

/// Returns the spelling in a tool, and that on the command line.
fn spellings(field: &Field) -> (&'static str, &'static str) {
    match field {
        Field::Id => ("id", "id"),
        Field::Title => ("title", "title"),
        Field::Body => ("body", "--body"),
        Field::Tags => ("tags", "--tags"),
        Field::Creator => ("creator", "--creator"),
        Field::Project => ("project", "--project"),
        Field::Key => ("key", "--key"),
        Field::Note => ("note", "--note"),
        Field::Due => ("due", "--due"),
        Field::Zone => ("tz", "--tz"),
        Field::Notify => ("notify", "--notify"),
        Field::When => ("when", "--when"),
        Field::Delay => ("delay", "--delay"),
        Field::If => ("if", "--if"),
        Field::Warn => ("warn", "--warn"),
        Field::Expires => ("expires", "--expires"),
        Field::Priority => ("priority", "--priority"),
        Field::Untag => ("untag", "--untag"),
        Field::Only => ("only", "--only"),
        Field::Sentence => ("sentence", "sentence"),
        Field::AddNotify => ("notify under [add]", "notify under [add]"),
        Field::CatchUp => ("recur.catchUp", "--catch-up"),
        Field::From => ("after", "--from"),
        Field::Pause => ("pause", "pause"),
        Field::Since => ("since", "--since"),
        Field::Claim => ("claim", "--claim"),
        Field::Lease => ("lease", "--lease"),
        Field::Clear => ("clear", "--clear"),
        Field::Edit => ("edit", "edit"),
        Field::Recur => ("recur", "--recur"),
        Field::Frequency => ("recur.freq", "--recur"),
        Field::ByWeekday => ("recur.byWeekday", "--recur"),
        Field::ByMonthDay => ("recur.byMonthDay", "--recur"),
        Field::Nth => ("recur.nth", "--recur"),
        Field::Rrule => ("recur.rrule", "--recur"),
        Field::Interval => ("recur.interval", "--interval"),
        Field::SeriesZone => ("recur.tz", "--tz"),
        Field::Ends => ("recur.ends", "--ends"),
        Field::Lead => ("recur.lead", "--lead"),
        Field::AfterDone => ("recur.afterDone", "--after-done"),
        Field::AutoAdvance => ("recur.autoAdvance", "--auto-advance"),
        Field::NagEvery => ("nag.every", "--nag"),
        Field::NagMax => ("nag.max", "--nag-max"),
        Field::Status => ("status", "--status"),
        Field::Before => ("before", "--before"),
        Field::After => ("after", "--after"),
        Field::Days => ("days", "--days"),
        Field::Duration => ("duration", "duration"),
        Field::Until => ("until", "--until"),
        Field::Channel => ("channel", "--channel"),
        Field::PrevFiredAt => ("prev-fired-at", "--prev-fired-at"),
        Field::Test => ("test", "--test"),
        Field::Format => ("format", "--format"),
        Field::Undated => ("undated", "--undated"),
        Field::Server => ("server", "--server"),
        Field::ApiUrl => ("api-url", "--api-url"),
        Field::Argument(_) | Field::UnknownArgument(_) => ("arguments", "arguments"),
        Field::Variable(name) => (name, name),
    }
}
