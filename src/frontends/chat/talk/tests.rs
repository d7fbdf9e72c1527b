use proptest::prelude::*;

use super::*;
use crate::testing::machine::Machine;
use crate::testing::seeded;

const WORDS: &str = concat!(
    "(move|cancel|skip|done|with|pause|rename|no|I meant|make that|remind me|set a|reminder|my|",
    "the|all|it|vet|pills|to|until|back|earlier|an hour|monday|tonight|next week|5pm|every day|",
    "instead|of|not|undo|1|2|for|\\?|,)"
);
const QUESTIONS: &str = "(what|when is|do I have|show me|is there|how many|which)";

fn machine() -> Machine {
    let machine = Machine::new();
    for sentence in [
        "call the vet monday 9am",
        "pills every day at 8pm",
        "fix the shed",
    ] {
        say(&machine.context, &Say::new(sentence, "chat")).unwrap();
    }
    machine
}

#[test]
fn no_sentence_about_an_existing_reminder_makes_one() {
    for sentence in [
        "please update the time of my swimming reminder to 7 am tomorrow",
        "add Kim to my reminder about the picnic on friday",
        "make my tablet reminder daily at 8 am",
        "I no longer need the reminder to fetch Kim tomorrow",
        "don't remind me to swim tomorrow",
        "the picnic is off, so remove the alert for 3 pm",
        "I'd like the parcel reminder moved to monday",
        "instead of 5 pm remind me at 6 pm to ring Kim",
        "give me my reminders for today",
        "reminders for tomorrow",
        "I want the parcel reminder on friday moved to sunday",
        "did I set a reminder for saturday?",
    ] {
        let machine = Machine::new();
        let _ = say(&machine.context, &Say::new(sentence, "chat"));
        assert_eq!(machine.all(), [], "{sentence}");
    }
}

#[test]
fn a_thing_to_do_is_not_taken_for_a_command() {
    for sentence in [
        "remind me to cancel the vet tomorrow",
        "set a reminder to delete old reminders on friday",
        "move the car at 5pm",
        "stop by the vet monday",
        "change the alarm battery tomorrow",
        "send the reminder to Kim tomorrow",
        "no school tomorrow",
        "when the shop opens tomorrow, cancel the order",
        "do the dishes tonight",
        "baked beans tomorrow",
        "remind me to buy oat milk instead of milk tomorrow",
    ] {
        let machine = machine();
        say(&machine.context, &Say::new(sentence, "chat")).unwrap();
        assert_eq!(
            machine.contents(crate::model::Tickler::is_pending).len(),
            4,
            "{sentence}"
        );
    }
}

const COMMANDS: [&str; 9] = [
    "cancel the vet",
    "delete the vet reminder",
    "move the vet to friday",
    "mark the shed as done",
    "skip pills tonight",
    "fixed the shed",
    "pause pills until monday",
    "vet moved to 3pm",
    "change pills to 9pm from now on",
];

#[test]
fn every_listed_command_writes() {
    for command in COMMANDS {
        let machine = machine();
        let before = machine.all();
        say(&machine.context, &Say::new(command, "chat")).unwrap();
        assert!(
            before
                .iter()
                .any(|tickler| !machine.all().contains(tickler)),
            "{command}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn an_unknown_word_keeps_a_command_from_changing_anything(
        command in prop::sample::select(&COMMANDS[..]),
        unknown in "don't|maybe|should I|[qxz][a-z]{4,7}[qxz]",
        place in any::<prop::sample::Index>(),
    ) {
        let mut words: Vec<&str> = command.split(' ').collect();
        words.insert(place.index(words.len()), &unknown);
        let machine = machine();
        let before = machine.all();
        let _ = say(&machine.context, &Say::new(&words.join(" "), "chat"));
        let after = machine.all();
        prop_assert!(before.iter().all(|tickler| after.contains(tickler)), "{:?}", words);
    }

    #[test]
    fn a_choice_acts_once_and_only_for_its_own_question(
        turns in prop::collection::vec((any::<bool>(), any::<prop::sample::Index>()), 1..8),
    ) {
        let machine = machine();
        let (mut questions, mut open) = (Vec::new(), None);
        for (asks, which) in turns {
            if asks || questions.is_empty() {
                let reply = say(&machine.context, &Say::new("move pills 10pm", "chat")).unwrap();
                open = reply.result.offer.map(|offer| offer.id);
                questions.push(open.clone().unwrap());
                continue;
            }
            let question = which.get(&questions);
            let request = Say { question: Some(question), ..Say::new("1", "chat") };
            let has_acted = say(&machine.context, &request).unwrap().result.kind == Kind::Changed;
            prop_assert_eq!(has_acted, open.take_if(|open| open == question).is_some());
        }
    }

    #[test]
    fn a_slip_never_gives_another_time_without_a_note(
        (sentence, word) in prop::sample::select(vec![
            ("dance _ at 3pm", "wednesday"),
            ("dance _ at 3pm", "tomorrow"),
            ("dance _ monday at 3pm", "every"),
            ("dance on _ 3 at 3pm", "february"),
            ("dance at 3pm in 2 _", "weeks"),
            ("dance _ at 3pm", "weekdays"),
        ]),
        place in any::<prop::sample::Index>(),
        kind in 0..3,
    ) {
        let mut letters: Vec<char> = word.chars().collect();
        let place = place.index(letters.len() - 1);
        match kind {
            0 => _ = letters.remove(place),
            1 => letters.swap(place, place + 1),
            _ => letters.insert(place, letters[place]),
        }
        let read = |word: &str| {
            let machine = Machine::new();
            let reply = add(&machine.context, &Say::new(&sentence.replace('_', word), "chat")).ok()?;
            let tickler = &reply.ticklers[0];
            reply.notices.is_empty().then(|| (tickler.due(), tickler.series().is_some()))
        };
        let slipped = String::from_iter(letters);
        prop_assert!(read(&slipped).is_none_or(|time| Some(time) == read(word)), "{}", slipped);
    }


    #[test]
    fn any_sentence_either_names_its_change_or_makes_none(
        words in prop::collection::vec(prop_oneof![12 => WORDS, 1 => ".{0,6}"], 0..9),
    ) {
        let machine = machine();
        let before = machine.all();
        let reply = say(&machine.context, &Say::new(&words.join(" "), "chat"));
        if !reply.is_ok_and(|reply| reply.result.kind == Kind::Changed) {
            prop_assert_eq!(machine.all(), before);
        }
        machine.assert_invariants();
    }

    #[test]
    fn a_question_never_writes(opening in QUESTIONS, words in prop::collection::vec(WORDS, 0..8)) {
        let machine = machine();
        let read = || std::fs::read(machine.context.store.path()).unwrap();
        let before = read();
        let _ = say(&machine.context, &Say::new(&format!("{opening} {}", words.join(" ")), "chat"));
        prop_assert_eq!(read(), before);
    }
}
