//! One request for a feed.

use std::io::Read;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use coreflow_formats::input::{FEED_BYTES, is_packed, parse_date};
use encoding_rs::{Encoding, UTF_8};
use serde::{Deserialize, Serialize};
use ureq::config::RedirectAuthHeaders;
use ureq::http::{StatusCode, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Error};

use crate::address::Address;
use crate::health::now;

const CONNECT_WITHIN: Duration = Duration::from_secs(10);
const LONGEST_SILENCE: Duration = Duration::from_secs(20);
const FINISH_WITHIN: Duration = Duration::from_secs(120);
const ACCEPTED: &str =
    "application/rss+xml, application/atom+xml, application/feed+json, */*;q=0.5";

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[expect(deprecated, reason = "the provider with post-quantum keys takes minutes to build")]
    let ciphers = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(ciphers));
    Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("coreflow/", env!("CARGO_PKG_VERSION")))
        .accept(ACCEPTED)
        .http_status_as_error(false)
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .max_idle_connections(0)
        .timeout_resolve(Some(CONNECT_WITHIN))
        .timeout_connect(Some(CONNECT_WITHIN))
        .timeout_per_read(Some(LONGEST_SILENCE))
        .timeout_global(Some(FINISH_WITHIN))
        .build()
        .into()
});

/// What lets the server answer that nothing has changed.
#[derive(Default, Serialize, Deserialize)]
pub struct Validators {
    etag: Option<String>,
    last_modified: Option<String>,
}

pub struct Failure {
    pub cause: String,
    /// How long the server has asked to be left alone.
    pub retry_after: Option<Duration>,
}

/// `None` if the feed has not changed.
pub fn download(
    address: &Address,
    known: &Validators,
) -> Result<Option<(Vec<u8>, Validators)>, Failure> {
    let mut request = AGENT.get(address.with_credentials());
    for (name, value) in
        [(header::IF_NONE_MATCH, &known.etag), (header::IF_MODIFIED_SINCE, &known.last_modified)]
    {
        if let Some(value) = value {
            request = request.header(name, value);
        }
    }
    let (head, body) = request.call()?.into_parts();
    let header = |name| Some(head.headers.get(name)?.to_str().ok()?.to_owned());
    if head.status == StatusCode::NOT_MODIFIED {
        return Ok(None);
    } else if !head.status.is_success() {
        let retry_after = header(header::RETRY_AFTER).and_then(|value| wait_of(&value));
        return Err(Failure { cause: format!("the server answered {}", head.status), retry_after });
    }
    let too_large = || Error::BodyExceedsLimit(FEED_BYTES as u64);
    if body.content_length() > Some(FEED_BYTES as u64) {
        return Err(too_large().into());
    }
    let charset =
        body.charset().and_then(|it| Encoding::for_label(it.trim_matches('"').as_bytes()));
    let mut bytes = Vec::new();
    body.into_reader().take(FEED_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::from)?;
    if bytes.len() > FEED_BYTES {
        return Err(too_large().into());
    }
    let validators =
        Validators { etag: header(header::ETAG), last_modified: header(header::LAST_MODIFIED) };
    Ok(Some((in_charset(bytes, charset), validators)))
}

/// The header's charset overrides an XML declaration, as a byte order mark does both (RFC 7303).
fn in_charset(bytes: Vec<u8>, charset: Option<&'static Encoding>) -> Vec<u8> {
    const MARK: &[u8] = "\u{feff}".as_bytes();
    match charset.filter(|_| !is_packed(&bytes) && !bytes.starts_with(MARK)) {
        None => bytes,
        Some(charset) if charset == UTF_8 => [MARK, &bytes].concat(),
        Some(charset) => [MARK, charset.decode(&bytes).0.as_bytes()].concat(),
    }
}

/// `Retry-After` gives seconds or a date.
fn wait_of(value: &str) -> Option<Duration> {
    let until = || u64::try_from(parse_date(value, None).ok()?? - now()).ok();
    value.trim().parse().ok().or_else(until).map(Duration::from_secs)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let cause = match error {
            Error::Timeout(_) => "the server has not answered in time".into(),
            Error::BodyExceedsLimit(most) => {
                format!("it is larger than the limit of {} MiB", most >> 20)
            }
            Error::Io(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
                "the download was cut short".into()
            }
            Error::Io(error) => error.to_string(),
            // These may quote an address.
            Error::BadUri(_) | Error::Protocol(_) | Error::Http(_) => {
                "the server's answer, or its redirect, is not valid HTTP".into()
            }
            other => other.to_string(),
        };
        Self { cause, retry_after: None }
    }
}
