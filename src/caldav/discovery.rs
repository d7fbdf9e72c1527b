//! From a server's address to the list's.

use super::server::{Server, origin};
use super::{Account, List, Remote};
use crate::support::error::Parsed;

const WANTED: &str = "<resourcetype/><displayname/><current-user-principal/><C:calendar-home-set/>";

/// The list at the account's address, else the user's list called tickler, which is made if need be.
pub fn find_list(account: &Account) -> Parsed<String> {
    let server = Server::of(account)?;
    let look = |url: &str| {
        server.properties(url, "0", WANTED).map(|found| found.and_then(|all| all.into_iter().next()))
    };
    let given = look(&account.url);
    let is_absent = matches!(given, Ok(None));
    let known = || look(&format!("{}/.well-known/caldav", origin(&account.url))).ok().flatten();
    let start = match given {
        Ok(Some(list)) if list.is_calendar => return Ok(account.url.clone()),
        Ok(Some(start)) if start.principal.is_some() || start.home.is_some() => start,
        _ if is_absent && Remote::of(account)?.create().is_ok() => return Ok(account.url.clone()),
        other => known().ok_or_else(|| other.err().unwrap_or("no CalDAV server answers there".to_owned()))?,
    };
    let home = match (start.home, start.principal) {
        (Some(home), _) => Some(home),
        (None, Some(principal)) => look(&server.resolve(&account.url, &principal)?)?.and_then(|it| it.home),
        (None, None) => None,
    };
    let home = server.resolve(&account.url, &home.ok_or("the server names no calendars for this user")?)?;
    let lists = server.properties(&home, "1", WANTED)?.unwrap_or_default();
    let is_ours =
        |name: &str| name.eq_ignore_ascii_case("tickler") || name.trim_end_matches('/').ends_with("/tickler");
    if let Some(list) =
        lists.iter().find(|it| it.is_calendar && it.name.iter().chain([&it.href]).any(|name| is_ours(name)))
    {
        return server.resolve(&home, &list.href);
    }
    let url = format!("{}/tickler/", home.trim_end_matches('/'));
    Remote { server, url: url.clone() }.create().map(|()| url)
}
