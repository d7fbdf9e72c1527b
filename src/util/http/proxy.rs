//! Chooses the proxy for a request. ureq's own choice ignores the URL's scheme, skips an invalid
//! value silently, and does not extend a `no_proxy` entry to its subdomains.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;

use super::{HttpError, is_loopback};

/// Returns the proxy for a request to `host`. `variable` reads the environment. Loopback is never
/// proxied, because the proxy's loopback is another machine.
pub fn for_request(
    scheme: &str,
    host: &str,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, HttpError> {
    let exempt = variable("no_proxy")
        .or_else(|| variable("NO_PROXY"))
        .unwrap_or_default();
    if is_loopback(host) || exempt.split([',', ' ']).any(|entry| covers(entry, host)) {
        return Ok(None);
    }
    // `HTTP_PROXY` is ignored because, under CGI, the sender of a request can set it.
    let by_scheme: &[&str] = if scheme == "https" {
        &["https_proxy", "HTTPS_PROXY"]
    } else {
        &["http_proxy"]
    };
    let mut names = by_scheme.iter().chain(&["all_proxy", "ALL_PROXY"]);
    names
        .find_map(|&name| {
            Some(Proxy::new(&variable(name)?).map_err(|_| HttpError::BadProxy(name.to_owned())))
        })
        .transpose()
}

/// Whether one entry of `no_proxy` applies to `host`.
fn covers(entry: &str, host: &str) -> bool {
    let bare = |name: &str| name.trim_matches(['[', ']', '.', '*']).to_ascii_lowercase();
    match (entry.parse::<IpNet>(), bare(host).parse::<IpAddr>()) {
        _ if entry == "*" => true,
        (Ok(network), Ok(address)) => network.contains(&address),
        (_, Ok(address)) => bare(entry).parse() == Ok(address),
        (_, Err(_)) => format!(".{}", bare(host)).ends_with(&format!(".{}", bare(entry))),
    }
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
                    .unwrap()
                    .map(|proxy| proxy.host().to_owned())
                    .as_deref(),
                expected,
                "{url} {variables}"
            );
        }
    }
}
