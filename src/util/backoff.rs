//! Waits that double with each failure.

use std::time::Duration;

/// A wait that starts at `first`, and doubles with each further failure until it reaches `longest`.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    pub first: Duration,
    pub longest: Duration,
}

impl Backoff {
    /// Returns the wait after so many failures in a row. With none, there is no wait.
    pub fn after(self, failures: u32) -> Duration {
        let Some(doublings) = failures.checked_sub(1) else {
            return Duration::ZERO;
        };
        self.first
            .saturating_mul(2_u32.saturating_pow(doublings))
            .min(self.longest)
    }
}

#[test]
fn the_wait_doubles_up_to_its_limit() {
    let backoff = Backoff {
        first: Duration::from_secs(1),
        longest: Duration::from_secs(30),
    };
    let waits = [0, 1, 2, 5, 6, u32::MAX].map(|failures| backoff.after(failures).as_secs());
    assert_eq!(waits, [0, 1, 2, 16, 30, 30]);
}
