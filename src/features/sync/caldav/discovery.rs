//! Finding the list's address from the server's.

use super::CaldavError;
use super::multistatus::Resource;
use super::server::{Depth, Server};
use crate::features::sync::SyncConfig;
use crate::features::sync::list::ListResult;
use crate::util::http::origin_of;

const PROPERTIES: &str =
    "<resourcetype/><displayname/><current-user-principal/><C:calendar-home-set/>";
const LIST_NAME: &str = "tickler";

/// Returns the address of the list to sync with: the one at the configured address, or else the
/// user's list called tickler, which is made if need be.
pub fn find_list(config: &SyncConfig) -> ListResult<String> {
    let server = Server::new(config)?;
    let url = &config.url;
    let entry = match look_at(&server, url) {
        Ok(Some(resource)) if resource.is_in_trash => return Err(CaldavError::ListInTrash),
        // A refused login is not tried at a second address, since servers count failures.
        Err(CaldavError::LoginRefused) => return Err(CaldavError::LoginRefused),
        Ok(Some(resource)) if resource.is_calendar => return Ok(url.clone()),
        Ok(Some(resource)) if resource.principal.is_some() || resource.calendar_home.is_some() => {
            resource
        }
        Ok(None) if server.create_list(url).is_ok() => return Ok(url.clone()),
        other => {
            let well_known = look_at(&server, &format!("{}/.well-known/caldav", origin_of(url)));
            match well_known {
                Ok(Some(resource)) => resource,
                // A server's front page often knows no WebDAV, so its error says less than these.
                Err(
                    error @ (CaldavError::LoginRefused
                    | CaldavError::OtherOrigin(_)
                    | CaldavError::RedirectLoop
                    | CaldavError::Status(403 | 429)),
                ) => return Err(error),
                _ => return Err(other.err().unwrap_or(CaldavError::NoServer)),
            }
        }
    };
    let home = calendar_home(&server, url, entry)?;
    let calendars = server
        .properties(&home, Depth::Children, PROPERTIES)?
        .unwrap_or_default();
    if let Some(list) = calendars
        .iter()
        .find(|resource| resource.is_calendar && !resource.is_in_trash && is_ours(resource))
    {
        return server.resolve(&home, &list.href);
    }
    if calendars
        .iter()
        .any(|resource| resource.is_in_trash && is_ours(resource))
    {
        return Err(CaldavError::ListInTrash);
    }
    let new_list = format!("{}/{LIST_NAME}/", home.trim_end_matches('/'));
    server.create_list(&new_list)?;
    Ok(new_list)
}

fn look_at(server: &Server, url: &str) -> ListResult<Option<Resource>> {
    let resources = server.properties(url, Depth::Itself, PROPERTIES)?;
    Ok(resources.and_then(|resources| resources.into_iter().next()))
}

/// Returns the address of the collection that holds the user's calendars.
fn calendar_home(server: &Server, url: &str, entry: Resource) -> ListResult<String> {
    let home = match (entry.calendar_home, entry.principal) {
        (None, Some(principal)) => look_at(server, &server.resolve(url, &principal)?)?
            .and_then(|principal| principal.calendar_home),
        (home, _) => home,
    };
    server.resolve(url, &home.ok_or(CaldavError::NoCalendarHome)?)
}

fn is_ours(resource: &Resource) -> bool {
    let has_our_name = resource
        .display_name
        .as_ref()
        .is_some_and(|name| name.eq_ignore_ascii_case(LIST_NAME));
    let has_our_path = resource
        .href
        .trim_end_matches('/')
        .ends_with(&format!("/{LIST_NAME}"));
    has_our_name || has_our_path
}
