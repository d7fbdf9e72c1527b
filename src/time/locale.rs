//! The user's language, which decides how times in words are read.

/// A language that times can be given in.
#[derive(Clone, Copy, Debug, Default, serde::Deserialize, PartialEq)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "de")]
    German,
    #[serde(rename = "es")]
    Spanish,
    #[serde(rename = "fr")]
    French,
    #[serde(rename = "pt")]
    Portuguese,
    #[serde(rename = "it")]
    Italian,
    #[serde(rename = "nl")]
    Dutch,
}

impl Language {
    /// Every language, with its ISO 639-1 code.
    const CODES: [(Self, &str); 7] = [
        (Self::English, "en"),
        (Self::German, "de"),
        (Self::Spanish, "es"),
        (Self::French, "fr"),
        (Self::Portuguese, "pt"),
        (Self::Italian, "it"),
        (Self::Dutch, "nl"),
    ];

    /// Iterates over every language, English first.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::CODES.into_iter().map(|(language, _)| language)
    }

    /// Returns the language of a locale such as `de_AT.UTF-8`. Any unknown one gives English.
    pub fn of_locale(locale: &str) -> Self {
        let code = locale.split(['_', '-', '.', '@']).next();
        let known = Self::CODES
            .into_iter()
            .find(|&(_, known)| Some(known) == code);
        known.map_or(Self::English, |(language, _)| language)
    }
}
