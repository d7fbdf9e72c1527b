//! The test notification of `tickler setup`. The service is asked to show it, because the terminal
//! may reach a desktop that the service cannot.

use std::time::{Duration, Instant};

use super::config::{is_in_sight, may_ring};
use super::notification::{DesktopError, Notification};
use super::service::Service;
use crate::commands::Context;
use crate::store::{SideFile, TICK};
use crate::util::error::Result;

/// How long a service that has just been started gets to show the test.
const PATIENCE: Duration = Duration::from_secs(5);

pub enum TestRing {
    Rung,
    /// There is a service, but this process had to show the test.
    RungWithoutService,
    NoDesktop,
}

/// Has the service show a test notification, or else shows it.
pub fn ring_test(context: &Context, has_service: bool) -> Result<TestRing> {
    if !may_ring(&context.config) {
        return Ok(TestRing::NoDesktop);
    }
    if has_service {
        let request = request_file(context);
        request.touch()?;
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            if !request.path().exists() {
                return Ok(TestRing::Rung);
            }
            std::thread::sleep(TICK / 10);
        }
        request.remove();
    }
    match show() {
        Ok(()) if has_service => Ok(TestRing::RungWithoutService),
        Ok(()) => Ok(TestRing::Rung),
        Err(error) if is_in_sight(&context.config) => Err(error.into()),
        Err(_) => Ok(TestRing::NoDesktop),
    }
}

/// Shows the test if `setup` is waiting for it.
pub(super) fn answer_request(context: &Context) {
    let request = request_file(context);
    if request.age().is_some_and(|age| age < PATIENCE)
        && may_ring(&context.config)
        && show().is_ok()
    {
        request.remove();
    }
}

fn show() -> Result<(), DesktopError> {
    let test = Notification::plain("A test from tickler", "Reminders will ring like this one.");
    Service::connect()?.show(&test).map(drop)
}

fn request_file(context: &Context) -> SideFile {
    context.store.side_file(".desktop/test")
}
