//! The notifications of macOS and Windows. Only an installed app can have buttons there, so these
//! are shown through the system's script host, and cannot be taken down.

use std::time::Duration;

use super::notification::{Button, DesktopError, Notification};
use crate::util::env::variable;
use crate::util::process::Invocation;

const TIMEOUT: Duration = Duration::from_secs(25);

/// The text reaches each script in variables, so that it is never read as code or as an option.
const SCRIPT: &[&str] = if cfg!(windows) {
    &[
        "powershell",
        "-NoProfile",
        "-NonInteractive",
        "-Command",
        r"$ErrorActionPreference = 'Stop';
        $manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime];
        $toast = $manager::GetTemplateContent('ToastText02');
        $texts = $toast.GetElementsByTagName('text');
        $texts.Item(0).InnerText = $env:TICKLER_TITLE;
        $texts.Item(1).InnerText = $env:TICKLER_BODY;
        $app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe';
        $manager::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($toast))",
    ]
} else {
    &[
        "/usr/bin/osascript",
        "-l",
        "JavaScript",
        "-e",
        "const app = Application.currentApplication();
        app.includeStandardAdditions = true;
        const text = (name) => ObjC.unwrap($.NSProcessInfo.processInfo.environment.objectForKey(name));
        app.displayNotification(text('TICKLER_BODY'), { withTitle: text('TICKLER_TITLE'), soundName: 'default' });",
    ]
};

#[derive(Clone, PartialEq)]
pub struct Handle;

pub struct Service;

impl Service {
    pub fn may_exist() -> bool {
        true
    }

    pub fn connect() -> Result<Self, DesktopError> {
        Ok(Self)
    }

    pub fn show(&mut self, notification: &Notification) -> Result<Handle, DesktopError> {
        let argv: Vec<String> = SCRIPT.iter().map(|&word| word.to_owned()).collect();
        let variables = [
            ("TICKLER_TITLE".to_owned(), notification.title.clone()),
            ("TICKLER_BODY".to_owned(), notification.body.clone()),
        ];
        let script = Invocation {
            variables: &variables,
            ..Invocation::new(&argv, TIMEOUT)
        };
        script
            .run(&[0])
            .map(|_| Handle)
            .map_err(|error| DesktopError(error.to_string()))
    }

    pub fn close(&mut self, _handle: &Handle) {}

    pub fn is_open(&self, _handle: &Handle) -> bool {
        false
    }

    pub fn take_presses(&mut self) -> Vec<(Handle, Button)> {
        Vec::new()
    }
}

/// Whether this process was started at the machine itself.
pub fn is_graphical_session() -> bool {
    variable("SSH_CONNECTION").is_none()
}
