//! WebDAV's response about several resources.

use roxmltree::{Document, Node};

use super::error::XmlError;

const MAX_DEPTH: usize = 64;

/// What a server says of one file or collection.
pub struct Resource {
    pub href: String,
    pub etag: Option<String>,
    pub calendar_data: Option<String>,
    pub display_name: Option<String>,
    pub is_collection: bool,
    pub is_calendar: bool,
    /// Whether this is a list in Nextcloud's trash bin.
    pub is_in_trash: bool,
    /// Whether the server says here that it has left resources out.
    pub is_cut_short: bool,
    /// The address of the user who is logged in.
    pub principal: Option<String>,
    /// The address of the collection that holds that user's calendars.
    pub calendar_home: Option<String>,
}

pub fn parse(xml: &str) -> Result<Vec<Resource>, XmlError> {
    if is_too_deep(xml) {
        return Err(XmlError::TooDeep { limit: MAX_DEPTH });
    }
    let document = Document::parse(xml.trim_start()).map_err(|error| XmlError::BrokenAt {
        line: error.pos().row,
        column: error.pos().col,
    })?;
    let root = document.root_element();
    if root.tag_name().name() != "multistatus" {
        return Err(XmlError::OtherDocument);
    }
    root.children()
        .filter(|child| child.tag_name().name() == "response")
        .map(resource)
        .collect()
}

fn resource(response: Node) -> Result<Resource, XmlError> {
    let has_type = |kind: &str| {
        find(response, "resourcetype").is_some_and(|kinds| find(kinds, kind).is_some())
    };
    let link = |name: &str| text(find(response, name)?, "href");
    Ok(Resource {
        href: text(response, "href").ok_or(XmlError::NoAddress)?,
        etag: text(response, "getetag"),
        calendar_data: text(response, "calendar-data"),
        display_name: text(response, "displayname"),
        is_collection: has_type("collection"),
        is_calendar: has_type("calendar"),
        is_in_trash: has_type("deleted-calendar"),
        is_cut_short: find(response, "number-of-matches-within-limits").is_some()
            || response.descendants().any(says_insufficient_storage),
        principal: link("current-user-principal"),
        calendar_home: link("calendar-home-set"),
    })
}

fn says_insufficient_storage(node: Node) -> bool {
    let code = node
        .text()
        .and_then(|status| status.split_whitespace().nth(1));
    node.tag_name().name() == "status" && code == Some("507")
}

/// Finds the first element called `name` within `node`, in any namespace.
fn find<'a, 'input>(node: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    node.descendants()
        .find(|descendant| descendant.tag_name().name() == name)
}

/// Returns the text of the first element called `name` within `node`, unless it is blank.
fn text(node: Node, name: &str) -> Option<String> {
    let text: String = find(node, name)?
        .children()
        .filter(Node::is_text)
        .filter_map(|child| child.text())
        .collect();
    let text = text.trim();
    (!text.is_empty()).then(|| text.to_owned())
}

/// Whether `xml` nests too deeply for the XML library, which recurses without a limit.
fn is_too_deep(xml: &str) -> bool {
    let mut depth: usize = 0;
    for tag in xml.split('<').skip(1) {
        let closes_itself = tag.split('>').next().is_some_and(|tag| tag.ends_with('/'));
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['?', '!']) && !closes_itself {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn only_a_multistatus_is_read(xml in "(</?(multistatus|response|href|a)/?>|.{0,3}){0,12}") {
            prop_assert!(parse(&xml).is_err() || xml.contains("<multistatus"));
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(matches!(
            parse(&"<a>".repeat(100_000)),
            Err(XmlError::TooDeep { .. })
        ));
    }
}
