//! Which proxy a request goes through, by curl's rules.

use std::net::IpAddr;

use crate::settings::is_loopback;

/// Returns the name and the value of the proxy variable that applies. `variable` looks one up. A
/// request to this machine uses no proxy, since a proxy's loopback is not ours.
pub fn for_request(
    scheme: &str,
    host: &str,
    variable: impl Fn(&str) -> Option<String>,
) -> Option<(String, String)> {
    let either_case = |name: &str| {
        [name.to_owned(), name.to_uppercase()]
            .into_iter()
            .find_map(|name| Some((name.clone(), variable(&name)?)))
    };
    if is_loopback(host) || either_case("no_proxy").is_some_and(|(_, list)| is_exempt(host, &list))
    {
        return None;
    }
    let own = match scheme {
        "https" => either_case("https_proxy"),
        // `HTTP_PROXY` is ignored, because under CGI it is set by whoever sends a request.
        _ => variable("http_proxy").map(|value| ("http_proxy".to_owned(), value)),
    };
    own.or_else(|| either_case("all_proxy"))
}

fn bare(host: &str) -> String {
    host.trim_matches(['[', ']', '.']).to_ascii_lowercase()
}

fn is_exempt(host: &str, list: &str) -> bool {
    let host = bare(host);
    let covers = |entry: &str| match (host.parse::<IpAddr>(), entry.split_once('/')) {
        _ if entry == "*" => true,
        (Ok(address), Some((network, bits))) => {
            is_in_network(address, network, bits).unwrap_or(false)
        }
        (Ok(address), None) => bare(entry).parse() == Ok(address),
        (Err(_), _) => {
            format!(".{host}").ends_with(&format!(".{}", bare(entry.trim_start_matches('*'))))
        }
    };
    list.split([',', ' ', '\t'])
        .filter(|entry| !entry.is_empty())
        .any(covers)
}

fn is_in_network(address: IpAddr, network: &str, bits: &str) -> Option<bool> {
    let common = match (address, network.parse().ok()?) {
        (IpAddr::V4(ours), IpAddr::V4(theirs)) => {
            (ours.to_bits() ^ theirs.to_bits()).leading_zeros()
        }
        (IpAddr::V6(ours), IpAddr::V6(theirs)) => {
            (ours.to_bits() ^ theirs.to_bits()).leading_zeros()
        }
        _ => return None,
    };
    Some(common >= bits.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_proxy_is_the_one_that_curl_would_use() {
        for (url, variables, expected) in [
            ("https a.example", "http_proxy=h", None),
            (
                "https a.example",
                "http_proxy=h;HTTPS_PROXY=s;ALL_PROXY=a",
                Some("s"),
            ),
            (
                "http a.example",
                "HTTP_PROXY=h;https_proxy=s;ALL_PROXY=a",
                Some("a"),
            ),
            (
                "https a.b.example",
                "ALL_PROXY=a;no_proxy=x.test, B.example",
                None,
            ),
            (
                "https b.example",
                "ALL_PROXY=a;NO_PROXY=x.test .b.example",
                None,
            ),
            (
                "https ab.example",
                "ALL_PROXY=a;no_proxy=b.example",
                Some("a"),
            ),
            ("https 192.0.2.7", "ALL_PROXY=a;no_proxy=192.0.2.0/24", None),
            (
                "https 192.0.2.7",
                "ALL_PROXY=a;no_proxy=2.7,192.0.2.128/25",
                Some("a"),
            ),
            ("https a.example", "ALL_PROXY=a;no_proxy=*", None),
            ("http [::1]", "ALL_PROXY=a", None),
        ] {
            let (scheme, host) = url.split_once(' ').unwrap();
            let variable = |name: &str| {
                variables.split(';').find_map(|pair| {
                    pair.strip_prefix(name)?
                        .strip_prefix('=')
                        .map(str::to_owned)
                })
            };
            assert_eq!(
                for_request(scheme, host, variable)
                    .map(|(_, value)| value)
                    .as_deref(),
                expected,
                "{url} {variables}"
            );
        }
    }
}
