//! The inputs that an error can be about, and how each front end spells them.

macro_rules! fields {
    ($($name:ident: $argument:literal, $flag:literal;)*) => {
        /// An input that an error is about.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Field {
            $($name,)*
            /// An environment variable, or an argument of a tool by its path.
            Named(String),
        }

        impl Field {
            /// Returns the input's name in an MCP tool.
            pub fn argument(&self) -> &str {
                match self {
                    $(Self::$name => $argument,)*
                    Self::Named(name) => name,
                }
            }

            /// Returns the input's name on the command line.
            pub fn flag(&self) -> &str {
                match self {
                    $(Self::$name => $flag,)*
                    Self::Named(name) => name,
                }
            }
        }
    };
}

fields! {
    Id: "id", "id";
    Title: "title", "title";
    Body: "body", "--body";
    Tags: "tags", "--tags";
    Creator: "creator", "--creator";
    Project: "project", "--project";
    Key: "key", "--key";
    Note: "note", "--note";
    Due: "due", "--due";
    Zone: "tz", "--tz";
    Notify: "notify", "--notify";
    When: "when", "--when";
    Delay: "delay", "--delay";
    If: "if", "--if";
    Warn: "warn", "--warn";
    Expires: "expires", "--expires";
    Priority: "priority", "--priority";
    Untag: "untag", "--untag";
    Only: "only", "--only";
    Sentence: "sentence", "sentence";
    AddNotify: "notify under [add]", "notify under [add]";
    CatchUp: "recur.catchUp", "--catch-up";
    From: "after", "--from";
    Pause: "pause", "pause";
    Since: "since", "--since";
    At: "at", "--at";
    On: "on", "--on";
    Span: "after", "span";
    Claim: "claim", "--claim";
    Lease: "lease", "--lease";
    Clear: "clear", "--clear";
    Edit: "edit", "edit";
    Recur: "recur", "--recur";
    Frequency: "recur.freq", "--recur";
    ByWeekday: "recur.byWeekday", "--recur";
    ByMonthDay: "recur.byMonthDay", "--recur";
    Nth: "recur.nth", "--recur";
    Rrule: "recur.rrule", "--recur";
    Interval: "recur.interval", "--interval";
    SeriesZone: "recur.tz", "--tz";
    Ends: "recur.ends", "--ends";
    Lead: "recur.lead", "--lead";
    AfterDone: "recur.afterDone", "--after-done";
    AutoAdvance: "recur.autoAdvance", "--auto-advance";
    NagEvery: "nag.every", "--nag";
    NagMax: "nag.max", "--nag-max";
    Status: "status", "--status";
    Before: "before", "--before";
    After: "after", "--after";
    Days: "days", "--days";
    Duration: "duration", "duration";
    Until: "until", "--until";
    Channel: "channel", "--channel";
    PrevFiredAt: "prev-fired-at", "--prev-fired-at";
    Test: "test", "--test";
    Format: "format", "--format";
    Undated: "undated", "--undated";
    Server: "server", "--server";
    ApiUrl: "api-url", "--api-url";
}
