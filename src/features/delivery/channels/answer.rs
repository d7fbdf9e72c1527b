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
