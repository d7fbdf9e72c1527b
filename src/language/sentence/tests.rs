use proptest::prelude::*;

use super::*;
use crate::testing::{clock, seeded};
use crate::time::Unit;

/// Noon on Friday 25 December.
fn noon(language: Language) -> Clock {
    Clock {
        language,
        ..clock("2026-12-25T12:00Z", "UTC")
    }
}

fn read_as(sentence: &str, language: Language) -> (String, String, usize) {
    let clock = noon(language);
    let read = Sentence::parse(sentence, &clock, &|_| false)
        .unwrap_or_else(|error| panic!("{sentence}: {error:?}"));
    let when = read.due.unwrap().resolve(&clock.local, &clock).unwrap();
    (
        read.title,
        when.at.strftime("%m-%d %H:%M").to_string(),
        read.doubts.len(),
    )
}

#[test]
fn the_parts_of_a_time_may_stand_anywhere() {
    for (sentence, title, due) in [
        (
            "on monday take the car to the garage at 8am",
            "take the car to the garage",
            "12-28 08:00",
        ),
        (
            "water the ferns [sunday 10:30]",
            "water the ferns",
            "12-27 10:30",
        ),
        ("workshop tuesday 3-5pm", "workshop", "12-29 15:00"),
        ("call Ken tomorrow 9am JST", "call Ken", "12-26 00:00"),
        ("order lunch tomorrow", "order lunch", "12-26 00:00"),
        (
            "plan the weekend tomorrow",
            "plan the weekend",
            "12-26 00:00",
        ),
        (
            "bring the chairs in tonight",
            "bring the chairs in",
            "12-25 20:00",
        ),
        ("file taxes by 20 next month", "file taxes", "01-20 00:00"),
        ("train tomorrow 17.30", "train", "12-26 17:30"),
        ("train 6 jan 2027 - 6:37am", "train", "01-06 06:37"),
        (
            "Could you set up a reminder for me to call Al at 5pm, please?",
            "call Al",
            "12-25 17:00",
        ),
        (
            "I need to post it by 9pm; can you remind me?",
            "I need to post it",
            "12-25 21:00",
        ),
        ("dentist reminder for monday", "dentist", "12-28 00:00"),
        (
            "add milk to my reminders for tomorrow",
            "milk",
            "12-26 00:00",
        ),
        (
            "send a payment reminder to Bob tomorrow",
            "send a payment reminder to Bob",
            "12-26 00:00",
        ),
        (
            "add an alert for disk usage tomorrow",
            "add an alert for disk usage",
            "12-26 00:00",
        ),
        (
            "ask Bob to remind me tomorrow",
            "ask Bob to remind me",
            "12-26 00:00",
        ),
        (
            "remind me at 8pm to pack for saturday",
            "pack for saturday",
            "12-25 20:00",
        ),
        (
            "remind me at 5pm to call mum tomorrow",
            "call mum",
            "12-26 17:00",
        ),
        (
            "remind me 15 minutes before my 3pm call",
            "my 3pm call",
            "12-25 14:45",
        ),
        (
            "remind me the night before the exam on monday",
            "the exam on monday",
            "12-27 20:00",
        ),
        (
            "hear “Monday Monday” at 15h30m",
            "hear “Monday Monday”",
            "12-25 15:30",
        ),
        (
            "at 4pm, remind me to start the oven.",
            "start the oven.",
            "12-25 16:00",
        ),
    ] {
        assert_eq!(
            read_as(sentence, Language::English),
            (title.into(), due.into(), 0)
        );
    }
}

#[test]
fn nothing_is_half_read_in_silence() {
    for sentence in [
        "tomorrow move the monday meeting",
        "run 800m",
        "clean room 5 tomorrow",
        "train 17.30 tomorrow",
        "remind me at 5pm to confirm the table on monday",
        "call in two hours and ten",
        "call at 3pm Gondor time",
        "go swimming any day but friday",
        "party the monday after christmas",
        "at 9am if the backup failed tell me",
        "sit in the sun",
        "in 2 hours 5 minute stretch",
        "send the weekly report monday",
        "Rechnung am Dienstag 14:00",
        "notes from last tuesday",
    ] {
        assert!(read_as(sentence, Language::English).2 > 0, "{sentence}");
    }
}

#[test]
fn a_time_with_a_mistake_is_refused_with_its_cause() {
    for sentence in [
        "pay feb 30 at 9am",
        "call at 3pm CST",
        "meet monday jan 5",
        "pay on 03/04/2027",
        "pills twice a day",
        "stretch every hour until 5pm",
    ] {
        let result = Sentence::parse(sentence, &noon(Language::English), &|_| false);
        assert!(
            matches!(result, Err(SentenceError::Time(_))),
            "{sentence}: {result:?}"
        );
    }
}

#[test]
fn each_language_is_read() {
    for (language, sentence, title, due) in [
        (
            Language::German,
            "Oma anrufen Montagabend um halb acht",
            "Oma anrufen",
            "12-28 19:30",
        ),
        (
            Language::German,
            "erinnere mich morgen früh dreiviertel acht an den Müll",
            "den Müll",
            "12-26 07:45",
        ),
        (
            Language::Italian,
            "forno tra due ore e un quarto",
            "forno",
            "12-25 14:15",
        ),
        (
            Language::French,
            "dentiste vendredi 15 à 16h",
            "dentiste",
            "01-15 16:00",
        ),
        (Language::Spanish, "comer medio día", "comer", "12-26 12:00"),
        (
            Language::German,
            "Miete am 03/04/2027",
            "Miete",
            "04-03 00:00",
        ),
        (
            Language::Spanish,
            "pagar la luz mañana por la mañana",
            "pagar la luz",
            "12-26 09:00",
        ),
        (
            Language::French,
            "appeler Luc mardi à 15h et Anne",
            "appeler Luc et Anne",
            "12-29 15:00",
        ),
        (
            Language::Portuguese,
            "pagar a conta daqui a 2 horas",
            "pagar a conta",
            "12-25 14:00",
        ),
        (
            Language::Italian,
            "ricordami di uscire stasera alle otto e mezza",
            "uscire",
            "12-25 20:30",
        ),
        (
            Language::Dutch,
            "tandarts morgen om tien voor half vier 's middags",
            "tandarts",
            "12-26 15:20",
        ),
    ] {
        assert_eq!(read_as(sentence, language), (title.into(), due.into(), 0));
    }
}

#[test]
fn a_meal_says_which_half_of_the_day_an_hour_is_in() {
    assert_eq!(
        read_as("dinner monday at 7", Language::English).1,
        "12-28 19:00"
    );
    assert_eq!(
        read_as("breakfast monday at 6", Language::English).1,
        "12-28 06:00"
    );
}

#[test]
fn a_numbered_day_after_every_is_monthly() {
    let clock = noon(Language::Portuguese);
    let unit = |text: &str| {
        Phrase::parse(text, &clock)
            .unwrap()
            .recurrence(&clock.local, &clock)
            .unwrap()
            .unwrap()
            .unit
    };
    assert_eq!(
        (
            unit("todo dia 15 às 9h"),
            unit("todo dia às 9h"),
            unit("todo dia 9 da manhã")
        ),
        (Unit::Month, Unit::Day, Unit::Day)
    );
}

const WORDS: &str = concat!(
    "(every|other|monday|fridays|at|on|the|of|from|to|until|except|in|and|month|hours|minutes|",
    "weekly|9am|3|31st|0|feb|sun|last|times|for|starting|tomorrow|morgen|um|à|uhr|milk|",
    r#""|\(|\)|,|-)"#,
);

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn no_text_causes_a_panic(
        words in prop::collection::vec(prop_oneof![9 => WORDS, 1 => ".{0,6}"], 0..10),
        language in 0..7_usize,
    ) {
        let text = words.join(" ");
        let clock = noon(Language::all().nth(language).unwrap());
        if let Ok(sentence) = Sentence::parse(&text, &clock, &|_| false) {
            prop_assert!(!sentence.title.is_empty());
        }
        if let Ok(phrase) = Phrase::parse(&text, &clock) {
            prop_assert_eq!(
                phrase.recurrence(&clock.local, &clock).is_some(),
                phrase.repeats()
            );
        }
    }

    #[test]
    fn every_word_is_in_the_title_or_the_time(words in prop::collection::vec(WORDS, 1..10)) {
        if let Ok(sentence) = Sentence::parse(&words.join(" "), &noon(Language::English), &|_| false) {
            let kept = format!("{} {}", sentence.title, sentence.due.unwrap().text());
            for word in words
                .iter()
                .filter(|word| word.starts_with(char::is_alphanumeric) && *word != "to")
            {
                prop_assert!(
                    kept.matches(word.as_str()).count()
                        >= words.iter().filter(|other| *other == word).count(),
                    "{word} in {kept}"
                );
            }
        }
    }
}
