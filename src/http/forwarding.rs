//! Plain HTTP through an HTTP proxy. ureq opens a tunnel with CONNECT for every request, which
//! Squid allows only to port 443. So this connects to the proxy in the server's place, and puts the
//! whole URL in the request line, as curl does.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, NextTimeout, TcpConnector, Transport,
};
use ureq::{Agent, Error, Proxy};

/// Returns an agent whose requests go to `proxy`. `config` must keep no connection open, since only
/// the first request on each is rewritten.
pub fn agent(config: Config, proxy: &Proxy) -> Agent {
    let connector =
        ().chain(TcpConnector::default())
            .chain(ForwardingConnector {
                header: authorization(proxy),
            });
    Agent::with_parts(config, connector, ProxyResolver(proxy.uri().clone()))
}

/// Returns the line that logs in at the proxy, which is empty if its address has no user.
fn authorization(proxy: &Proxy) -> String {
    let login = proxy
        .uri()
        .authority()
        .and_then(|authority| authority.as_str().rsplit_once('@'));
    let Some((login, _host)) = login else {
        return String::new();
    };
    let login: Vec<u8> = percent_decode_str(login).collect();
    format!(
        "Proxy-Authorization: Basic {}\r\n",
        BASE64_STANDARD.encode(login)
    )
}

/// Gives the proxy's address for every name.
#[derive(Debug)]
struct ProxyResolver(Uri);

impl Resolver for ProxyResolver {
    fn resolve(
        &self,
        _: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, Error> {
        DefaultResolver::default().resolve(&self.0, config, timeout)
    }
}

#[derive(Debug)]
struct ForwardingConnector {
    header: String,
}

impl<T: Transport> Connector<T> for ForwardingConnector {
    type Out = ForwardingTransport<T>;

    fn connect(
        &self,
        details: &ConnectionDetails,
        chained: Option<T>,
    ) -> Result<Option<Self::Out>, Error> {
        let uri = details.uri;
        let port = uri
            .port()
            .map(|port| format!(":{port}"))
            .unwrap_or_default();
        let origin = format!("http://{}{port}", uri.host().unwrap_or_default());
        Ok(chained.map(|inner| ForwardingTransport {
            inner,
            origin: Some(origin),
            header: self.header.clone(),
        }))
    }
}

#[derive(Debug)]
struct ForwardingTransport<T> {
    inner: T,
    /// What is to stand before the path, until the request line has been sent.
    origin: Option<String>,
    header: String,
}

impl<T: Transport> Transport for ForwardingTransport<T> {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.inner.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        let Some(origin) = self.origin.take() else {
            return self.inner.transmit_output(amount, timeout);
        };
        let buffer = self.inner.buffers().output();
        let head = String::from_utf8_lossy(&buffer[..amount])
            .replacen(' ', &format!(" {origin}"), 1)
            .replacen("\r\n", &format!("\r\n{}", self.header), 1);
        let room = buffer
            .get_mut(..head.len())
            .ok_or(Error::ConnectionFailed)?;
        room.copy_from_slice(head.as_bytes());
        self.inner.transmit_output(head.len(), timeout)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        self.inner.await_input(timeout)
    }

    fn is_open(&mut self) -> bool {
        self.inner.is_open()
    }
}
