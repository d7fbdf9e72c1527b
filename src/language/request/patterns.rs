//! Every form of a request to change something. A pattern must account for all of its words, so one
//! that nobody has listed, such as `don't` or `maybe`, stops a command.

use Form::*;
use Item::*;

use super::Form;
use crate::language::lexicon::Word::{self, *};

/// What a pattern expects next.
#[derive(Clone, Copy)]
pub enum Item {
    /// A phrase with this meaning.
    One(Word),
    /// A phrase with this meaning, or nothing.
    Maybe(Word),
    /// Any number of phrases with this meaning.
    Any(Word),
    /// Words that name reminders. There may be none.
    Target,
    /// A target that starts with a verb in the past tense.
    PastTarget,
    /// A target that ends with one.
    TargetInPast,
    Time,
    /// A time that repeats.
    Repeat,
    PastTime,
    /// The time that is not meant any more.
    OldTime,
    Days,
    Length,
    /// A number of minutes with no unit.
    Minutes,
    /// What follows `every` in a nag.
    Period,
    Place,
    /// Words that are kept as they are.
    Text,
    Comma,
    Colon,
}

/// What a pattern asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    MoveTo,
    /// Like `MoveTo`, for every occurrence from now on.
    MoveAlways,
    PutOff,
    BringForward,
    MoveEitherWay,
    /// Like `PutOff`, for the reminder that has just rung.
    AskAgain,
    Correct,
    TimeAlone,
    DeleteByName,
    Delete,
    Complete,
    /// Like `Complete`, by a verb that must not contradict the title's own.
    CompleteByVerb,
    SkipDays,
    PauseUntil,
    PauseAll,
    Unpause,
    Undelete,
    Retitle,
    Note,
    HeadsUp,
    Nag,
    Hush,
    Unclear,
    Travel,
}

/// The patterns, in the order in which their readings are tried.
#[rustfmt::skip]
pub const PATTERNS: &[(Intent, Form, &[Item])] = {
    use Intent::*;
    &[
    // `I'm in New York`, `I'm away from the 13th to the 20th`.
    (Travel, Plain, &[One(IAmIn), Place]),
    (Travel, Plain, &[One(IAmBack)]),
    (PauseAll, Hint, &[One(IAmAway), Days]),

    // `no, I meant tuesday`, `not monday, tuesday`, `friday instead`.
    (TimeAlone, Plain, &[Time]),
    (Correct, Plain, &[Any(Hesitation), Maybe(Correction), Time, Maybe(Always)]),
    (Correct, Plain, &[Any(Hesitation), Maybe(Correction), Maybe(RemindMe), Time, One(Instead), OldTime]),
    (Correct, Plain, &[Any(Hesitation), One(Instead), OldTime, Maybe(Except), Maybe(Correction), Time]),

    // `not yet, check again friday`, `give her 2 more days`, `snooze 30`.
    (AskAgain, Plain, &[One(NotYet)]),
    (AskAgain, Plain, &[Maybe(NotYet), Maybe(Give), Maybe(Again), Maybe(By), Length]),
    (AskAgain, Plain, &[Maybe(NotYet), One(Again), Maybe(Until), Time]),
    (AskAgain, Plain, &[One(NotYet), Time]),
    (AskAgain, Reply, &[Text, Comma, Maybe(Filler), One(Again), Maybe(Until), Time]),
    (AskAgain, Reply, &[Text, Comma, Maybe(Filler), One(Give), Length]),
    (AskAgain, Reply, &[Text, Comma, Maybe(Filler), One(Snooze), Maybe(Pronoun), Maybe(By), Length]),
    (AskAgain, Reply, &[Text, Comma, Maybe(Filler), One(Snooze), Maybe(Pronoun), Maybe(To), Time]),
    (Hush, Plain, &[One(StopNagging), Target]),
    (PutOff, Plain, &[One(Snooze), Target, Maybe(By), Length]),
    (PutOff, Plain, &[One(Snooze), Target, One(To), Length]),
    (PutOff, Plain, &[One(Snooze), Target, Maybe(By), Minutes]),
    (PutOff, NeedsNoun, &[One(Want), Target, One(To), One(Snooze), Maybe(By), Length]),

    // `change pill to 9pm from now on`, `bins are wednesdays now`.
    (MoveAlways, Plain, &[One(Move), Target, One(To), Time, One(Always)]),
    (MoveAlways, Plain, &[One(Always), One(Move), Target, One(To), Time]),
    (MoveAlways, Plain, &[One(Move), Target, One(Always), One(To), Time]),
    (MoveAlways, Statement, &[Target, Maybe(IsNow), Any(Is), Time, One(Always)]),
    (MoveAlways, Statement, &[Maybe(Make), Target, Any(Is), Maybe(Moved), Maybe(To), Time, One(Always)]),
    (MoveAlways, Statement, &[One(Always), Target, Any(Is), Time]),
    (MoveTo, Statement, &[Target, One(Is), Repeat, One(Is)]),

    // `move the vet to friday`, `push dentist back an hour`.
    (MoveTo, Plain, &[One(Move), Target, Maybe(Later), Maybe(Forward), Maybe(Earlier), One(To), Time, Maybe(JustOnce)]),
    (MoveTo, Plain, &[One(Snooze), Target, One(To), Time]),
    (MoveTo, Plain, &[One(Reschedule), Target, One(To), Time]),
    (MoveTo, NeedsNoun, &[One(Edit), Target, One(To), Time]),
    (PutOff, Plain, &[One(Move), Target, One(Later), Maybe(By), Length]),
    (PutOff, Plain, &[One(Move), Target, Maybe(By), Length, One(Later)]),
    (PutOff, Plain, &[One(Move), One(Later), Target, Maybe(By), Length]),
    (BringForward, Plain, &[One(Move), Target, One(Earlier), Maybe(By), Length]),
    (BringForward, Plain, &[One(Move), Target, Maybe(By), Length, One(Earlier)]),
    (MoveEitherWay, Plain, &[One(Move), Target, One(Forward), Maybe(By), Length]),
    (MoveEitherWay, Plain, &[One(Move), Target, Maybe(By), Length, One(Forward)]),
    (PutOff, Statement, &[Maybe(Make), Target, Maybe(Is), Length, One(Later)]),
    (BringForward, Statement, &[Maybe(Make), Target, Maybe(Is), Length, One(Earlier)]),
    (PutOff, Hint, &[One(Move), Target, One(For), Length]),
    (PutOff, Statement, &[One(Move), Target, One(By), Length]),
    (PutOff, Plain, &[One(Reschedule), Target, One(By), Length]),
    (MoveTo, Plain, &[One(Reschedule), Target, Time]),
    (MoveTo, Plain, &[One(Snooze), Target, Time]),
    (MoveTo, NeedsName, &[One(Edit), Target, Time]),
    (MoveTo, Hint, &[One(Move), Target, Time]),
    (MoveTo, Hint, &[One(Make), Target, Repeat]),
    (PutOff, Statement, &[One(Snooze), Target]),
    (MoveTo, Plain, &[One(RemindMe), Target, Time, One(Instead), OldTime]),

    // `dentist moved to friday`, `dentist is now on the 21st`.
    (MoveTo, Statement, &[Maybe(Want), Target, Any(Is), One(Moved), Maybe(Later), Maybe(Forward), One(To), Time]),
    (MoveTo, Statement, &[Any(Subject), One(Moved), Target, One(To), Time]),
    (PutOff, Statement, &[Maybe(Want), Target, Any(Is), One(Moved), Maybe(Later), Maybe(By), Length]),
    (MoveTo, Statement, &[Target, One(IsNow), Time]),
    (MoveTo, Statement, &[Target, One(Is), Time, One(Is)]),
    (MoveTo, Statement, &[Target, Maybe(Is), Time, One(Instead), OldTime]),

    // `cross shopping off my list`, `rent paid`, `took the pill at 7`.
    (Complete, Plain, &[One(Cross), Target, One(Off), Maybe(Small), Maybe(Definite), One(List)]),
    (Complete, Statement, &[One(Cross), One(Off), Target]),
    (Complete, Statement, &[One(Cross), Target, One(Off)]),
    (Complete, Plain, &[One(Mark), Target, Maybe(As), One(Done)]),
    (Complete, Plain, &[One(Mark), Maybe(As), One(Done), Target]),
    (Complete, Plain, &[Any(Subject), One(Finish), Target]),
    (Complete, Statement, &[Any(Subject), One(Finish), Target, PastTime]),
    (CompleteByVerb, Statement, &[Any(Subject), One(Took), Target]),
    (CompleteByVerb, Statement, &[Any(Subject), One(Took), Target, PastTime]),
    (Complete, Reply, &[Any(Subject), One(Finish), Maybe(Pronoun), Comma, Text]),
    (Complete, Reply, &[Any(Subject), One(Took), Maybe(Pronoun), Comma, Text]),
    (Complete, Statement, &[Target, Any(Is), One(Done)]),
    (Complete, Hint, &[One(Done), Target]),

    // `skip drops tonight`, `no school pickup 15-19 feb`, `I forgot the pill`.
    (SkipDays, Plain, &[One(Skip), Target]),
    (SkipDays, Reply, &[One(Skip), Maybe(Pronoun), Comma, Text]),
    (SkipDays, DayOff, &[One(No), Target]),
    (SkipDays, Hint, &[Any(Subject), One(Forgot), Target]),

    // `cancel the vet`, `take milk off my list`, `the dentist got cancelled`.
    (DeleteByName, Plain, &[One(Cancel), Target]),
    (Delete, Plain, &[One(StopReminding), Target]),
    (Delete, Statement, &[One(Remove), Target]),
    (Delete, NeedsNoun, &[One(Drop), Target]),
    (Delete, Plain, &[One(Task), Target, One(Off), Maybe(Small), One(Definite), One(List)]),
    (Delete, Statement, &[Maybe(Want), Target, Any(Is), One(Cancelled)]),
    (Delete, Statement, &[Target, Any(Is), One(Cancelled), Days]),

    (PauseUntil, Plain, &[One(Pause), Target, One(Until), Time]),
    (PauseUntil, Plain, &[One(Pause), Target, One(For), Length]),
    (PauseUntil, Statement, &[One(Pause), Target]),
    (Unpause, Statement, &[One(Resume), Target]),
    (Undelete, Statement, &[One(Restore), Target]),
    (Retitle, Plain, &[One(Rename), Target, One(As), Text]),
    (Note, Plain, &[One(AddNote), Target, Colon, Text]),
    (Note, NeedsOwnNoun, &[One(Add), Text, One(As), Target]),
    (Note, NeedsNoun, &[One(Edit), Target, One(Include), Text]),
    (HeadsUp, Statement, &[One(Warn), Length, One(Before), Target]),
    (Nag, Statement, &[One(NagAbout), Target, One(Every), Period]),

    // `watered the plants`, `parcel collected`.
    (Complete, Statement, &[Any(Subject), PastTarget]),
    (Complete, Statement, &[Any(Subject), PastTarget, PastTime]),
    (Complete, Statement, &[TargetInPast]),
    (Unclear, NeedsNoun, &[One(Edit), Target]),
    (Unclear, NeedsNoun, &[One(Move), Target]),
    (Unclear, Hint, &[One(Move), Target]),
    (Unclear, Plain, &[One(Reschedule), Target]),
    (Unclear, Plain, &[Any(Hesitation), One(Correction), Target]),
    ]
};
