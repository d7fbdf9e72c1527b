//! Tests whether the service may reach what its ticklers need. macOS can deny a service a directory
//! or the local network although the terminal has them, so `doctor` cannot test this itself.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::net::{IpAddr, TcpStream, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use super::config::ServiceConfig;
use crate::commands::{Context, ContextFactory};
use crate::config::environment::in_home;
use crate::features::runs::assignments::Assignment;
use crate::features::sync::SyncConfig;
use crate::model::{Condition, Tickler};
use crate::store::presence::{self, Role};
use crate::store::{SideFile, Store};
use crate::util::warning::Warning;

const INTERVAL: Duration = Duration::from_secs(60);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const SETTINGS: &str = "System Settings > Privacy & Security";

/// Something that the service needs, and has been denied.
#[derive(Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Denial {
    Directory(PathBuf),
    /// The address of a server on the local network.
    LocalNetwork(String),
}

/// Repeats the tests for as long as this process lives. It needs a thread of its own, because a
/// test waits while macOS asks the user.
pub(super) fn keep_testing(new_context: ContextFactory) -> ! {
    let mut reached = BTreeSet::new();
    loop {
        if let Ok(context) = new_context()
            && let Ok(snapshot) = context.store.read(&context.clock)
        {
            let pending = snapshot
                .ticklers()
                .iter()
                .filter(|tickler| tickler.is_pending());
            let dirs: BTreeSet<PathBuf> = pending
                .flat_map(|tickler| needed_dirs(tickler, &context.store))
                .collect();
            drop(snapshot);
            let is_denied = |dir: &PathBuf| {
                fs::read_dir(dir).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
            };
            let mut denials: Vec<Denial> = dirs
                .into_iter()
                .filter(is_denied)
                .map(Denial::Directory)
                .collect();
            for server in servers(&context)
                .into_iter()
                .filter(|_| cfg!(target_os = "macos"))
            {
                if !reached.contains(&server) && is_kept_from(&server) {
                    denials.push(Denial::LocalNetwork(server));
                } else {
                    reached.insert(server);
                }
            }
            if file(&context.store)
                .load::<Vec<Denial>>()
                .unwrap_or_default()
                != denials
            {
                // If this cannot be saved, the store cannot be written either, which `doctor` finds.
                let _ = file(&context.store).save(&denials);
            }
        }
        std::thread::sleep(INTERVAL);
    }
}

/// Returns what the running service has been denied, each with the permission that it lacks.
pub fn denials(store: &Store) -> Vec<Warning> {
    let denials = file(store)
        .load::<Vec<Denial>>()
        .filter(|_| presence::exists(store, Role::Delivery));
    denials
        .into_iter()
        .flatten()
        .map(|denial| Warning::new(denial.explain(cfg!(target_os = "macos"))))
        .collect()
}

/// Names the permission of macOS that guards `path`, if one does.
pub fn permission_for(path: &Path) -> Option<String> {
    let is_in = |name: &&str| in_home(name).is_ok_and(|dir| path.starts_with(dir));
    let place = match ["Documents", "Desktop", "Downloads"]
        .into_iter()
        .find(is_in)
    {
        Some(name) => format!("{name} Folder"),
        None if is_in(&"Library/Mobile Documents") => "iCloud Drive".to_owned(),
        None => path
            .starts_with("/Volumes")
            .then(|| "Removable Volumes or Network Volumes".to_owned())?,
    };
    Some(format!("{place}, in {SETTINGS} > Files and Folders"))
}

impl Denial {
    fn explain(&self, is_macos: bool) -> String {
        match self {
            Self::Directory(dir) => {
                let advice = match permission_for(dir) {
                    _ if !is_macos => "Check the directory's permissions".to_owned(),
                    Some(permission) => format!("Give tickler access to {permission}"),
                    None => format!("Give tickler Full Disk Access, in {SETTINGS}"),
                };
                format!(
                    "The service may not read {}, which a tickler needs. {advice}.",
                    dir.display()
                )
            }
            Self::LocalNetwork(server) => format!(
                "The service cannot reach {server}. If that server is up, turn tickler on in {SETTINGS} > Local Network."
            ),
        }
    }
}

fn needed_dirs(tickler: &Tickler, store: &Store) -> Vec<PathBuf> {
    let run_dir = tickler
        .channel()
        .is_run()
        .then(|| Assignment::load(store, &tickler.assignment()).dir);
    let wait_dir = tickler.open_wait().and_then(|wait| {
        let dir = Path::new(wait.dir.as_ref()?);
        let Condition::File(pattern) = &wait.condition else {
            return Some(dir.to_owned());
        };
        // The deepest directory that is known to exist, or whose existence may not be asked about.
        let is_there = |dir: &&Path| dir.try_exists().unwrap_or(true);
        dir.join(pattern)
            .ancestors()
            .skip(1)
            .find(is_there)
            .map(Path::to_owned)
    });
    run_dir.into_iter().chain(wait_dir).collect()
}

/// Returns the host and the port of each server in the config.
fn servers(context: &Context) -> Vec<String> {
    let config = &context.config;
    let channels = config
        .channels
        .keys()
        .filter_map(|channel| config.channel::<ServiceConfig>(channel)?.address());
    let sync = SyncConfig::of(config).and_then(|sync| Some(sync.ok()?.url.as_str()));
    let host_and_port = |address: &str| {
        let uri: Uri = address.parse().ok()?;
        let usual_port = if uri.scheme_str() == Some("https") {
            443
        } else {
            80
        };
        Some(format!(
            "{}:{}",
            uri.host()?,
            uri.port_u16().unwrap_or(usual_port)
        ))
    };
    channels.chain(sync).filter_map(host_and_port).collect()
}

/// Whether `server` is on the local network, and a connection fails as it does without the permission.
fn is_kept_from(server: &str) -> bool {
    let is_local = |ip: IpAddr| match ip {
        IpAddr::V4(ip) => ip.is_private() || ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local(),
    };
    let address = server
        .to_socket_addrs()
        .into_iter()
        .flatten()
        .find(|address| is_local(address.ip()));
    address.is_some_and(|address| {
        TcpStream::connect_timeout(&address, CONNECT_TIMEOUT)
            .is_err_and(|error| error.kind() == ErrorKind::HostUnreachable)
    })
}

fn file(store: &Store) -> SideFile {
    store.side_file(".denied.json")
}

#[test]
fn a_denial_names_its_permission() {
    let explain = |dir: PathBuf| Denial::Directory(dir).explain(true);
    assert!(explain(in_home("Documents/work").unwrap()).ends_with(
        "Documents Folder, in System Settings > Privacy & Security > Files and Folders."
    ));
    assert!(explain(in_home("Documents2").unwrap()).contains("Full Disk Access"));
    assert!(
        Denial::LocalNetwork("nas:80".to_owned())
            .explain(true)
            .ends_with("Local Network.")
    );
}
