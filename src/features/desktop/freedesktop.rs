//! The freedesktop notification service, over the session's D-Bus.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures_util::stream::{Select, select};
use futures_util::{FutureExt, StreamExt};
use serde::Serialize;
use zbus::address::transport::{Transport, UnixSocket};
use zbus::connection::Builder;
use zbus::{Address, Connection, DynamicType, Message, MessageStream, Variant, block_on};

use super::notification::{Button, DesktopError, Notification};
use crate::model::Priority;
use crate::util::env::variable;
use crate::util::text::xml_text;

const NAME: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

/// A service that is started on demand can take this long. Giving up sooner would repeat the
/// notification, since the service still shows it.
const CALL_TIMEOUT: Duration = Duration::from_secs(25);
const NEVER_EXPIRES: i32 = 0;
const BUTTONS: [(&str, &str, Button); 2] = [
    ("done", "Done", Button::Done),
    ("snooze", "Snooze", Button::Snooze),
];

/// A notification that was shown.
#[derive(Clone, Eq, Hash, PartialEq)]
pub struct Handle {
    /// The service's unique name on the bus. After a restart, a service gives out the same ids again.
    server: String,
    id: u32,
}

pub struct Service {
    connection: Connection,
    signals: Select<MessageStream, MessageStream>,
    open: HashSet<Handle>,
}

impl From<zbus::Error> for DesktopError {
    fn from(error: zbus::Error) -> Self {
        Self(error.to_string())
    }
}

impl Service {
    /// Whether there may be a session bus. This opens no connection.
    pub fn may_exist() -> bool {
        Address::session().is_ok_and(|address| match address.transport() {
            Transport::Unix(unix) => {
                !matches!(unix.path(), UnixSocket::File(path) if !path.exists())
            }
            _ => true,
        })
    }

    pub fn connect() -> Result<Self, DesktopError> {
        block_on(async {
            let connection = Builder::session()
                .method_timeout(CALL_TIMEOUT)
                .build()
                .await?;
            let subscribe = async |rule: String| {
                MessageStream::for_match_rule(rule.as_str(), &connection, None).await
            };
            let signals = select(
                subscribe(format!("type='signal',interface='{NAME}'")).await?,
                subscribe(format!("type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='{NAME}'")).await?,
            );
            Ok(Self {
                connection,
                signals,
                open: HashSet::new(),
            })
        })
    }

    pub fn show(&mut self, notification: &Notification) -> Result<Handle, DesktopError> {
        let capabilities: Vec<String> = self
            .call(NAME, "GetCapabilities", &())?
            .body()
            .deserialize()?;
        let can = |name: &str| capabilities.iter().any(|capability| capability == name);
        let mut body = notification.body.clone();
        if can("body-markup") {
            body = xml_text(&body);
        }
        let buttons = BUTTONS
            .iter()
            .filter(|_| notification.has_buttons && can("actions"));
        let actions: Vec<&str> = buttons.flat_map(|&(key, label, _)| [key, label]).collect();
        let urgency: u8 = match notification.priority {
            Priority::Low => 0,
            Priority::Normal => 1,
            Priority::High => 2,
        };
        let hints = HashMap::from([("urgency", Variant::from(urgency))]);
        let arguments = (
            "tickler",
            0_u32,
            "appointment-soon",
            &notification.title,
            body,
            actions,
            hints,
            NEVER_EXPIRES,
        );
        let reply = self.call(NAME, "Notify", &arguments)?;
        let handle = Handle {
            server: sender(&reply),
            id: reply.body().deserialize()?,
        };
        self.open.insert(handle.clone());
        Ok(handle)
    }

    /// Takes a notification down. A failure means that it is gone already.
    pub fn close(&mut self, handle: &Handle) {
        if self.open.remove(handle) {
            let _ = self.call(&handle.server, "CloseNotification", &handle.id);
        }
    }

    /// Whether the notification is still shown, as of the last [`Self::take_presses`].
    pub fn is_open(&self, handle: &Handle) -> bool {
        self.open.contains(handle) && !self.connection.is_closed()
    }

    /// Reads the signals that have arrived, and returns the presses among them.
    pub fn take_presses(&mut self) -> Vec<(Handle, Button)> {
        let mut presses = Vec::new();
        while let Some(Some(Ok(signal))) = self.signals.next().now_or_never() {
            presses.extend(self.read_signal(&signal));
        }
        presses
    }

    fn read_signal(&mut self, signal: &Message) -> Option<(Handle, Button)> {
        let (header, body) = (signal.header(), signal.body());
        let handle = |id: u32| Handle {
            server: sender(signal),
            id,
        };
        match header.member()?.as_str() {
            "ActionInvoked" => {
                let (id, pressed): (u32, &str) = body.deserialize().ok()?;
                let &(.., button) = BUTTONS.iter().find(|(key, ..)| *key == pressed)?;
                return Some((handle(id), button));
            }
            "NotificationClosed" => {
                let (id, _reason): (u32, u32) = body.deserialize().ok()?;
                self.open.remove(&handle(id));
            }
            "NameOwnerChanged" => {
                let (_name, old_owner, _new_owner): (&str, &str, &str) = body.deserialize().ok()?;
                self.open.retain(|handle| handle.server != old_owner);
            }
            _ => {}
        }
        None
    }

    fn call(
        &self,
        server: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> zbus::Result<Message> {
        block_on(
            self.connection
                .call_method(Some(server), PATH, Some(NAME), method, arguments),
        )
    }
}

fn sender(message: &Message) -> String {
    message
        .header()
        .sender()
        .map(ToString::to_string)
        .unwrap_or_default()
}

/// Whether this process was started from a graphical session. A server has a session bus too.
pub fn is_graphical_session() -> bool {
    variable("DISPLAY")
        .or_else(|| variable("WAYLAND_DISPLAY"))
        .is_some()
}
