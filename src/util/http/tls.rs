//! Which certificates HTTPS trusts.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig};

use super::HttpError;
use crate::util::env::text_variable;

/// Returns the TLS settings. They are built once, since reading the system's certificates is slow.
pub fn config() -> Result<TlsConfig, HttpError> {
    static CONFIG: LazyLock<Result<TlsConfig, HttpError>> = LazyLock::new(build_config);
    CONFIG.clone()
}

/// Builds the TLS settings from the system's certificates, since people host servers under their
/// own authority. A machine without any gets Mozilla's.
fn build_config() -> Result<TlsConfig, HttpError> {
    let mut certificates = system_certificates();
    if let Some(path) = text_variable("SSL_CERT_FILE") {
        let named = certificates_in(&path);
        if named.is_empty() {
            return Err(HttpError::NoCertificates(path));
        }
        certificates.extend(named);
        // The variable hides the system's certificates, but it is usually set for one private
        // server, and other servers must still work.
        let public = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter();
        certificates.extend(public.map(|der| Certificate::from_der(der)));
        let files = openssl_probe::candidate_cert_dirs()
            .flat_map(std::fs::read_dir)
            .flatten()
            .flatten();
        certificates.extend(files.flat_map(|file| certificates_in(file.path())));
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

fn certificates_in(path: impl AsRef<Path>) -> Vec<Certificate<'static>> {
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

/// Whether `error` is the rejection of a server's certificate.
pub fn is_certificate_error(error: &ureq::Error) -> bool {
    let tls_error = match error {
        ureq::Error::Rustls(error) => Some(error),
        ureq::Error::Io(error) => error.get_ref().and_then(|inner| inner.downcast_ref()),
        _ => None,
    };
    matches!(tls_error, Some(rustls::Error::InvalidCertificate(_)))
}
