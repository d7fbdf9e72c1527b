//! The `Authorization` of each request: Basic, until the server asks for Digest.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http_auth::{DigestClient, PasswordParams};

use super::CaldavError;
use crate::features::sync::Login;
use crate::util::http::{HttpRequest, origin_of};

/// A login, and the way in which the server wants it.
pub struct Authorizer {
    user: String,
    password: String,
    digest: Option<DigestClient>,
}

impl Authorizer {
    /// Fails if this process does not have the password.
    pub fn new(login: &Login) -> Result<Self, CaldavError> {
        let password = login.password.reveal().map_err(CaldavError::Password)?;
        Ok(Self {
            user: login.user.clone(),
            password: password.to_owned(),
            digest: None,
        })
    }

    pub fn header(&mut self, request: HttpRequest) -> Result<String, CaldavError> {
        let Self {
            user,
            password,
            digest,
        } = self;
        let Some(digest) = digest else {
            return Ok(format!(
                "Basic {}",
                BASE64_STANDARD.encode(format!("{user}:{password}"))
            ));
        };
        let params = PasswordParams {
            username: user,
            password,
            uri: &request.url[origin_of(request.url).len()..],
            method: request.method,
            body: Some(request.body.as_bytes()),
        };
        digest
            .respond(&params)
            .map_err(|_| CaldavError::LoginRefused)
    }

    /// Takes in the `WWW-Authenticate` headers of a refusal, and returns whether another try may
    /// succeed. A wrong password is not tried twice, since servers count failures.
    pub fn accept_challenge<'a>(&mut self, headers: impl Iterator<Item = &'a str>) -> bool {
        let mut challenges = headers
            .filter_map(|header| http_auth::parse_challenges(header).ok())
            .flatten();
        let Some(digest) = challenges.find_map(|challenge| DigestClient::try_from(&challenge).ok())
        else {
            return false;
        };
        let may_succeed = self.digest.is_none() || digest.stale();
        self.digest = Some(digest);
        may_succeed
    }
}
