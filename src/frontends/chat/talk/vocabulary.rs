//! The English words by which the interpreter knows what is asked of it, in lower case.

type Phrases = &'static [&'static str];

/// What may open a sentence and changes nothing.
#[rustfmt::skip]
pub const LEAD_INS: Phrases = &[
    "please", "pls", "kindly", "can you", "could you", "would you", "will you", "can u", "can i",
    "could i", "can we", "let's", "i want you to", "i need you to", "go ahead and", "just", "also",
    "and", "so", "now", "ok", "okay", "hey", "hi", "tickler", "alexa", "siri", "olly",
];

/// What may end a sentence and changes nothing.
pub const COURTESIES: Phrases = &["please", "thanks", "thank you", "for me"];

/// What asks for nothing, if it is all that was said.
#[rustfmt::skip]
pub const CHATTER: Phrases = &[
    "help", "hello", "yes", "no", "yep", "nope", "great", "cool", "good", "nice", "perfect", "bye",
    "good morning", "good night", "thx", "what can you do", "how does this work", "start", "test",
];
#[rustfmt::skip]
pub const UNDO: Phrases = &[
    "undo", "undo that", "undo it", "undo this", "oops", "take that back", "revert that",
    "scratch that",
];

/// What can only open a correction.
pub const CORRECTIONS: Phrases = &[
    "i meant",
    "i mean",
    "make that",
    "make it",
    "that should be",
    "it should be",
];

/// What opens a correction if nothing but a time follows.
pub const HESITATIONS: Phrases = &[
    "no",
    "nope",
    "sorry",
    "oops",
    "wait",
    "actually",
    "rather",
    "better",
    "how about",
];
pub const PRONOUNS: Phrases = &[
    "it",
    "that",
    "this",
    "that one",
    "this one",
    "the last one",
    "my last",
    "the last",
];
pub const EVERYTHING: Phrases = &["everything", "all", "every", "them all"];

pub const REMINDER_NOUNS: Phrases = &["reminder", "reminders", "ticklers"];

/// Nouns that may mean a reminder, or a thing such as a smoke alarm.
pub const ALARM_NOUNS: Phrases = &[
    "alert",
    "alerts",
    "alarm",
    "alarms",
    "notification",
    "notifications",
    "calendar",
    "agenda",
];

/// What follows such a noun if it means a reminder.
pub const AFTER_ALARM_NOUNS: Phrases = &[
    "for", "about", "to", "on", "at", "from", "that", "time", "set",
];

/// What shows that a reminder exists already.
#[rustfmt::skip]
pub const DEFINITE: Phrases = &[
    "the", "my", "our", "that", "this", "these", "those", "all", "any", "today's", "tonight's",
    "tomorrow's",
];

/// Those of [`DEFINITE`] that no request for a new reminder has.
pub const OWNED: Phrases = &["my", "our", "all", "today's", "tonight's", "tomorrow's"];

/// A verb whose reminder goes to someone else, as in `send the reminder to Ann`.
pub const SENDING: Phrases = &[
    "send", "email", "text", "mail", "post", "write", "draft", "forward", "resend", "print",
];

/// What a verb asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Move,
    /// It moves to a later time, and needs no `back`.
    Postpone,
    Delete,
    Complete,
    Skip,
    Pause,
    Resume,
    Rename,
    Show,
}

/// The verbs that may open a command.
#[rustfmt::skip]
pub const VERBS: &[(Verb, Phrases)] = &[
    (Verb::Move, &["move", "change", "reschedule", "push", "shift", "bring", "bump", "switch"]),
    (Verb::Postpone, &["snooze", "postpone", "delay", "defer", "put off"]),
    (Verb::Delete, &["cancel", "delete", "remove", "stop", "forget", "forget about", "scrap"]),
    (Verb::Delete, &["never mind", "nevermind", "get rid of"]),
    (Verb::Complete, &["done", "done with", "finished", "finished with", "completed", "did"]),
    (Verb::Complete, &["paid", "took", "mark", "check off", "tick off", "cross off", "complete"]),
    (Verb::Skip, &["skip"]),
    (Verb::Pause, &["pause", "mute", "suspend", "silence"]),
    (Verb::Resume, &["resume", "unpause", "unmute"]),
    (Verb::Rename, &["rename"]),
];

/// Verbs that are commands only if the sentence has a word for a reminder.
#[rustfmt::skip]
pub const VERBS_WITH_NOUN: &[(Verb, Phrases)] = &[
    (Verb::Move, &["update", "edit", "modify", "adjust", "reset", "set", "make", "alter"]),
    (Verb::Delete, &["clear", "erase", "drop", "end", "kill", "dismiss", "disable", "turn off"]),
    (Verb::Delete, &["discard", "take off", "don't need", "do not need", "no longer need"]),
    (Verb::Delete, &["don't want"]),
    (Verb::Show, &["show", "list", "tell", "read", "display", "see", "view", "check", "find"]),
    (Verb::Show, &["open", "look", "pull up", "bring up", "give", "get", "hear", "know"]),
];

/// The same verbs as they stand after their noun, as in `I want that reminder moved`.
#[rustfmt::skip]
pub const VERBS_AFTER_NOUN: &[(Verb, Phrases)] = &[
    (Verb::Move, &["moved", "changed", "rescheduled", "pushed", "updated", "switched"]),
    (Verb::Move, &["needs to be", "should be", "has to be"]),
    (Verb::Postpone, &["postponed", "snoozed", "delayed"]),
    (Verb::Delete, &["cancelled", "canceled", "deleted", "removed", "cleared", "stopped"]),
    (Verb::Complete, &["is done"]),
];

/// What asks for an end to a reminder, with no noun.
#[rustfmt::skip]
pub const STOP_REMINDING: Phrases = &[
    "don't remind me", "dont remind me", "do not remind me", "stop reminding me",
    "no need to remind me", "you don't need to remind me", "stop nagging me",
];

/// What puts off the reminder that has just come, if it is all that was said.
pub const NOT_NOW: Phrases = &[
    "not now",
    "not yet",
    "later",
    "maybe later",
    "remind me later",
];

/// What opens a note, whose text follows a colon.
#[rustfmt::skip]
pub const NOTE_OPENINGS: Phrases = &[
    "add a note to", "add note to", "add a note on", "note on", "note for", "note about",
];

/// What asks for a heads-up, if a length of time and `before` follow.
pub const WARN_OPENINGS: Phrases = &["remind me", "warn me", "tell me", "give me a heads-up"];

/// What asks about the ticklers that are finished.
#[rustfmt::skip]
pub const PAST_QUESTIONS: Phrases = &[
    "what did i do", "what did i finish", "what did i get done", "what have i done",
    "what have i finished",
];

/// The words by which a question asks only about what is overdue.
pub const OVERDUE: Phrases = &["overdue", "miss", "missed", "forget", "forgot", "forgotten"];

/// Phrases that start like a command and are none.
pub const NOT_COMMANDS: Phrases = &[
    "stop by", "stop at", "stop for", "stop in", "move in", "move out", "push ups",
];

/// What may stand before a verb in the past.
pub const SUBJECTS: Phrases = &[
    "i", "i've", "i'm", "we", "we've", "have", "am", "just", "already",
];

/// What ends a report that something is done.
pub const DONE_ENDINGS: Phrases = &[
    "done",
    "is done",
    "are done",
    "as done",
    "is finished",
    "is paid",
    "complete",
    "as complete",
];

/// The verbs whose past does not end in `ed`, each with its present.
#[rustfmt::skip]
pub const IRREGULAR_PASTS: [(&str, &str); 14] = [
    ("bought", "buy"), ("brought", "bring"), ("fed", "feed"), ("gave", "give"), ("got", "get"),
    ("made", "make"), ("met", "meet"), ("rang", "ring"), ("ran", "run"), ("saw", "see"),
    ("sent", "send"), ("told", "tell"), ("went", "go"), ("wrote", "write"),
];

/// What leads up to the time that something moves to.
pub const DESTINATIONS: Phrases = &["to", "until", "till", "as"];
pub const LATER: Phrases = &["back", "later", "out", "off"];
pub const EARLIER: Phrases = &["earlier", "up", "sooner"];

/// People mean either direction by these.
pub const EITHER_WAY: Phrases = &["forward", "forwards", "ahead"];

/// What opens a reason, or the time that is not meant any more.
pub const ASIDES: Phrases = &[
    "instead",
    "rather than",
    "and not",
    "not",
    "since",
    "because",
];

/// What opens a question, whatever follows.
#[rustfmt::skip]
pub const QUESTIONS: Phrases = &[
    "what", "what's", "whats", "which", "when is", "when's", "when are", "when do", "when does",
    "when did", "when am", "when was", "when will", "when should", "where is", "how many",
    "how long", "how much", "how does", "how's", "do i", "do we", "do you", "did i", "did you",
    "have i", "am i", "is there", "are there", "is my", "is the", "are my", "will i", "anything",
    "show me", "show my", "list my", "list all", "list everything", "show everything",
    "tell me if", "tell me about", "tell me my", "check if", "see if", "does my", "does the",
    "any appointments", "tell me what", "tell me when", "remind me what", "remind me when is",
];

/// Questions of a word or two, to which a time may be added.
pub const LISTINGS: Phrases = &[
    "agenda",
    "my agenda",
    "list",
    "my schedule",
    "overdue",
    "due",
    "reminders",
];

/// The words of a question that name no tickler.
#[rustfmt::skip]
pub const QUESTION_WORDS: Phrases = &[
    "do", "does", "did", "have", "has", "got", "are", "am", "was", "were", "be", "there", "you",
    "we", "us", "what", "when", "time", "going", "coming", "upcoming", "happening", "planned",
    "scheduled", "set", "due", "overdue", "pending", "left", "still", "else", "next", "need",
    "supposed", "agenda", "schedule", "calendar", "list", "plans", "plate", "anything",
    "everything", "things", "tasks", "look", "like", "free", "busy", "again", "current", "active",
    "now", "until", "if", "many", "should", "will", "remind", "reminded",
];
