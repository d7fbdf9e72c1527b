//! The tasks and events of a calendar, each with the occurrences that differ from its rule.

use std::collections::HashMap;

use super::component::Component;

/// A task or an event.
pub struct Item<'a> {
    pub uid: String,
    pub main: &'a Component,
    /// The components that each change one occurrence.
    pub overrides: Vec<&'a Component>,
}

impl<'a> Item<'a> {
    /// Groups the components of `calendar` by their UIDs.
    pub fn all_in(calendar: &'a Component) -> Vec<Self> {
        let (overrides, mains): (Vec<_>, Vec<_>) = calendar
            .children
            .iter()
            .filter(|child| child.name != "VTIMEZONE")
            .partition(|child| child.get("RECURRENCE-ID").is_some());
        let mut items: Vec<Self> = mains
            .into_iter()
            .map(|main| Self::new(uid_of(main), main))
            .collect();
        let index_by_uid: HashMap<String, usize> = items
            .iter()
            .enumerate()
            .map(|(index, item)| (item.uid.clone(), index))
            .collect();
        for component in overrides {
            let uid = uid_of(component);
            match index_by_uid.get(&uid) {
                Some(&index) => items[index].overrides.push(component),
                // An invitation to one occurrence comes without its series.
                None => {
                    let occurrence = component.text("RECURRENCE-ID").unwrap_or_default();
                    items.push(Self::new(format!("{uid} {occurrence}"), component));
                }
            }
        }
        items
    }

    pub fn is_event(&self) -> bool {
        self.main.name == "VEVENT"
    }

    fn new(uid: String, main: &'a Component) -> Self {
        Self {
            uid,
            main,
            overrides: Vec::new(),
        }
    }
}

/// Removes each component that a later version replaces: one with the same `UID` and
/// `RECURRENCE-ID`, and a higher `SEQUENCE`.
///
/// Some programs give every item the same UID, so two
/// versions with the same `SEQUENCE` must also have the same title.
pub fn drop_outdated_versions(calendars: &mut [Component]) {
    let mut highest_sequence = HashMap::new();
    let mut latest_change = HashMap::new();
    for version in calendars
        .iter()
        .flat_map(|calendar| &calendar.children)
        .filter_map(Version::of)
    {
        let highest = highest_sequence
            .entry(version.identity.clone())
            .or_insert(version.sequence);
        *highest = version.sequence.max(*highest);
        let latest = latest_change
            .entry((version.identity, version.sequence, version.title))
            .or_insert(None);
        *latest = version.modified.max(latest.take());
    }
    for calendar in calendars {
        calendar.children.retain(|component| {
            Version::of(component).is_none_or(|version| {
                highest_sequence[&version.identity] == version.sequence
                    && latest_change[&(version.identity, version.sequence, version.title)]
                        == version.modified
            })
        });
    }
}

/// What tells one version of a task or an event from another.
struct Version {
    identity: (String, Option<String>),
    sequence: i64,
    title: Option<String>,
    /// A time in UTC, which sorts as text.
    modified: Option<String>,
}

impl Version {
    fn of(component: &Component) -> Option<Self> {
        Some(Self {
            identity: (
                component.text("UID")?.trim().to_owned(),
                component.text("RECURRENCE-ID"),
            ),
            sequence: sequence_of(component),
            title: component.text("SUMMARY"),
            modified: component
                .text("LAST-MODIFIED")
                .or(component.text("DTSTAMP")),
        })
    }
}

/// Returns the component's UID, or derives one from its title and dates.
fn uid_of(component: &Component) -> String {
    match component.text("UID") {
        Some(uid) => uid.trim().to_owned(),
        None => ["SUMMARY", "DUE", "DTSTART"]
            .map(|name| component.text(name).unwrap_or_default())
            .join(" "),
    }
}

/// Whether a task is completed or cancelled. `STATUS` decides, since an app that reopens a task may
/// leave the other marks behind.
pub fn is_finished(task: &Component) -> bool {
    match task.get("STATUS") {
        Some(_) => task.has_value("STATUS", "COMPLETED") || task.has_value("STATUS", "CANCELLED"),
        None => task.has_value("PERCENT-COMPLETE", "100") || task.get("COMPLETED").is_some(),
    }
}

pub fn sequence_of(component: &Component) -> i64 {
    component
        .text("SEQUENCE")
        .and_then(|text| text.trim().parse().ok())
        .unwrap_or(0)
}
