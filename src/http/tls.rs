//! Which certificates HTTPS trusts.

use std::sync::{Arc, LazyLock};

use rustls::CertificateError;
use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig};

use super::HttpError;
use crate::settings::environment::text_variable;

/// Where Debian, Fedora, SUSE and the BSDs keep the system's certificates.
const SYSTEM_BUNDLES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];

/// Returns the TLS settings. They are built once, since reading the system's certificates is slow.
pub fn config() -> Result<TlsConfig, HttpError> {
    static CONFIG: LazyLock<Result<TlsConfig, HttpError>> = LazyLock::new(build_config);
    CONFIG.clone()
}

/// The system's certificates are used, since people host servers under their own authority. A
/// machine that has none gets Mozilla's.
fn build_config() -> Result<TlsConfig, HttpError> {
    let mut certificates = system_certificates();
    if let Some(path) = text_variable("SSL_CERT_FILE") {
        let named = certificates_in(&path);
        if named.is_empty() {
            return Err(HttpError::NoCertificates(path));
        }
        certificates.extend(named);
        // The variable hides the system's certificates, but it is usually set for one private
        // server, and the public ones must still work.
        let public = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter();
        certificates.extend(public.map(|der| Certificate::from_der(der)));
        certificates.extend(SYSTEM_BUNDLES.iter().flat_map(|path| certificates_in(path)));
    }
    let roots = if certificates.is_empty() {
        RootCerts::WebPki
    } else {
        RootCerts::new_with_certs(&certificates)
    };
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but aws-lc adds minutes to a build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    Ok(TlsConfig::builder()
        .root_certs(roots)
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build())
}

fn certificates_in(path: &str) -> Vec<Certificate<'static>> {
    let pem = std::fs::read(path).unwrap_or_default();
    ureq::tls::parse_pem(&pem)
        .filter_map(|item| match item {
            Ok(PemItem::Certificate(certificate)) => Some(certificate),
            _ => None,
        })
        .collect()
}

#[cfg(feature = "system-certificates")]
fn system_certificates() -> Vec<Certificate<'static>> {
    rustls_native_certs::load_native_certs()
        .certs
        .iter()
        .map(|der| Certificate::from_der(der).to_owned())
        .collect()
}

#[cfg(not(feature = "system-certificates"))]
fn system_certificates() -> Vec<Certificate<'static>> {
    Vec::new()
}

/// Picks out the two refusals of a certificate that people meet with a server of their own.
pub fn certificate_error(error: &ureq::Error) -> Option<HttpError> {
    let tls_error = match error {
        ureq::Error::Rustls(error) => error,
        ureq::Error::Io(error) => error.get_ref()?.downcast_ref::<rustls::Error>()?,
        _ => return None,
    };
    match tls_error {
        rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer) => {
            Some(HttpError::UnknownIssuer(error.to_string()))
        }
        // rustls passes this refusal on without a variant of its own, so only its name can be seen.
        rustls::Error::InvalidCertificate(CertificateError::Other(other))
            if other.to_string().contains("CaUsedAsEndEntity") =>
        {
            Some(HttpError::AuthorityAsServer(error.to_string()))
        }
        _ => None,
    }
}
