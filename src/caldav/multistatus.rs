//! WebDAV's answer about several resources.

use roxmltree::{Document, Node};

use crate::support::error::Parsed;

const DEEPEST: usize = 64;

pub struct Resource {
    pub href: String,
    pub etag: Option<String>,
    pub data: Option<String>,
    pub name: Option<String>,
    pub is_folder: bool,
    pub is_calendar: bool,
    pub principal: Option<String>,
    pub home: Option<String>,
}

/// The parser recurses.
fn is_too_deep(xml: &str) -> bool {
    let mut depth: usize = 0;
    xml.split('<').skip(1).any(|tag| {
        let is_empty = tag.split('>').next().is_some_and(|tag| tag.ends_with('/'));
        match tag.chars().next() {
            Some('/') => depth = depth.saturating_sub(1),
            Some('?' | '!') => {}
            _ => depth += usize::from(!is_empty),
        }
        depth > DEEPEST
    })
}

fn within<'a, 'b>(node: Node<'a, 'b>, name: &str) -> Option<Node<'a, 'b>> {
    node.descendants().find(|it| it.tag_name().name() == name)
}

fn text(node: Node, name: &str) -> Option<String> {
    let pieces = within(node, name)?.children().filter_map(|child| child.text().filter(|_| child.is_text()));
    Some(pieces.collect::<String>().trim().to_owned()).filter(|text| !text.is_empty())
}

pub fn parse(xml: &str) -> Parsed<Vec<Resource>> {
    let broken = |cause: &str| format!("the server's answer is not WebDAV's XML: {cause}");
    if is_too_deep(xml) {
        return Err(broken(&format!("it nests deeper than {DEEPEST} levels")));
    }
    let document = Document::parse(xml.trim_start())
        .map_err(|error| broken(&format!("it breaks off at {}", error.pos())))?;
    if document.root_element().tag_name().name() != "multistatus" {
        return Err(broken("it is some other page"));
    }
    let resource = |response: Node| {
        let is =
            |kind: &str| within(response, "resourcetype").is_some_and(|kinds| within(kinds, kind).is_some());
        let link = |name: &str| text(within(response, name)?, "href");
        Ok(Resource {
            href: text(response, "href").ok_or_else(|| broken("an entry has no address"))?,
            etag: text(response, "getetag"),
            data: text(response, "calendar-data"),
            name: text(response, "displayname"),
            is_folder: is("collection"),
            is_calendar: is("calendar"),
            principal: link("current-user-principal"),
            home: link("calendar-home-set"),
        })
    };
    document.root_element().children().filter(|it| it.tag_name().name() == "response").map(resource).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn only_a_multistatus_is_read(xml in "(</?(multistatus|response|href|a)/?>|.{0,3}){0,12}") {
            prop_assert!(super::parse(&xml).is_err() || xml.contains("<multistatus"));
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(super::parse(&"<a>".repeat(100_000)).is_err_and(|problem| problem.contains("nests")));
    }
}
