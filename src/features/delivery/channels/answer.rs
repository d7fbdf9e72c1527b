//! What a person sends back.

use jiff::Timestamp;

use super::{Button, Message};

/// A button press or some text, as an inbox read it.
pub struct Answer {
    /// This tells the answer from every other in its inbox, and is the same each time that it is
    /// read.
    pub id: String,
    pub sender: Sender,
    /// When the person gave the answer, if the service tells.
    pub given_at: Option<Timestamp>,
    pub kind: AnswerKind,
    pub extras: Extras,
}

/// What came with the text of a message.
#[derive(Default)]
pub struct Extras {
    /// The addresses behind its linked words.
    pub links: Vec<String>,
    /// The text of the message that it replies to.
    pub quoted: Option<String>,
    /// The number of the message that has its photo or file.
    pub attachment: Option<u32>,
}

impl Extras {
    /// Returns the body of a reminder that the message makes.
    pub fn body(&self) -> Option<String> {
        let lines: Vec<&str> = self
            .quoted
            .iter()
            .chain(&self.links)
            .map(String::as_str)
            .collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

/// Who gave an answer, and where. Only the inbox that read the answer knows what these mean.
#[derive(Default)]
pub struct Sender {
    pub(super) chat: String,
    pub(super) chat_name: Option<String>,
    pub(super) thread: Option<String>,
    pub(super) user: String,
}

pub enum AnswerKind {
    /// A button was pressed, and this is its data.
    Press(String),
    /// Text was typed in reply to a message.
    Reply {
        text: String,
        original_text: String,
        /// The data of one of the original's buttons, if it still has them.
        button_data: Option<String>,
    },
    /// A thumbs-up was put on the message that has this receipt.
    ThumbsUp { receipt: String },
    /// Somebody else's text was forwarded. It is never a command or an answer.
    Forward { text: String, message_key: String },
    /// The message has no text.
    Unreadable,
    /// Text was typed by itself.
    Text {
        text: String,
        /// This tells the message from every other in its inbox, and stays the same when it is
        /// edited.
        message_key: String,
        is_edit: bool,
    },
}

/// What is said back to an answer.
#[derive(Default)]
pub struct Response {
    pub text: String,
    /// The rows of buttons under the text.
    pub buttons: Vec<Vec<Button>>,
    /// Reminders to send again, each by itself.
    pub reminders: Vec<Message>,
}
