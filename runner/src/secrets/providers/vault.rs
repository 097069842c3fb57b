//! The KV version 2 engine of Vault and OpenBao.

use std::collections::BTreeMap;

use bytes::Bytes;
use http::{StatusCode, Uri};
use http_body_util::{BodyExt, Empty, LengthLimitError, Limited};
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::{client::legacy::Client, rt::TokioExecutor};
use rustls::{
    ClientConfig, RootCertStore,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, pem::PemObject},
};
use serde::Deserialize;

use crate::secrets::protocol::{Refusal, Request, SIZE_LIMIT, Value};

const RESPONSE_LIMIT: usize = 8 * SIZE_LIMIT;

#[derive(Deserialize)]
struct Data<T> {
    data: T,
}

/// Null for a deleted version.
type Fields = Option<BTreeMap<String, serde_json::Value>>;

pub(super) fn read(request: &Request) -> Result<Value, Refusal> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let body = runtime.map_err(|_| Refusal::Unavailable)?.block_on(fetch(request))?;
    let response: Data<Data<Fields>> =
        serde_json::from_slice(&body).map_err(|_| Refusal::BadSettings)?;
    let mut fields = response.data.data.ok_or(Refusal::NotFound)?;
    let value = match request.settings.get("field") {
        Some(field) => fields.remove(field).ok_or(Refusal::NotFound)?,
        None if fields.len() == 1 => fields.into_values().next().unwrap_or_default(),
        None => fields.remove("value").ok_or(Refusal::Ambiguous)?,
    };
    match value {
        serde_json::Value::String(text) => Ok(Value::new(text.into_bytes())),
        serde_json::Value::Null => Err(Refusal::Empty),
        _ => Err(Refusal::Ambiguous),
    }
}

/// Redirects are not followed: they would carry the token to another address.
async fn fetch(request: &Request) -> Result<Bytes, Refusal> {
    let uri = uri(request)?;
    let builder = HttpsConnectorBuilder::new();
    let builder = match setting(request, "caCert", "CACERT") {
        None if uri.scheme_str() == Some("https") => {
            builder.with_provider_and_native_roots(crypto()).map_err(|_| Refusal::Unavailable)?
        }
        file => builder.with_tls_config(trusting(file).ok_or(Refusal::BadSettings)?),
    };
    let connector = builder.https_or_http().enable_http1().build();

    let mut get = http::Request::get(uri).header("X-Vault-Request", "true");
    // A Vault agent adds the token itself.
    if let Some(token) = token(request)? {
        get = get.header("X-Vault-Token", token.trim());
    }
    if let Some(namespace) = setting(request, "namespace", "NAMESPACE") {
        get = get.header("X-Vault-Namespace", namespace);
    }
    let get = get.body(Empty::<Bytes>::new()).map_err(|_| Refusal::BadSettings)?;
    let client = Client::builder(TokioExecutor::new()).build(connector);
    let response = client.request(get).await.map_err(|_| Refusal::Unavailable)?;
    match response.status() {
        StatusCode::OK => {}
        StatusCode::NOT_FOUND => return Err(Refusal::NotFound),
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => return Err(Refusal::Denied),
        _ => return Err(Refusal::Unavailable),
    }
    match Limited::new(response.into_body(), RESPONSE_LIMIT).collect().await {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(Refusal::TooLarge),
        Err(_) => Err(Refusal::Unavailable),
    }
}

fn uri(request: &Request) -> Result<Uri, Refusal> {
    let address = setting(request, "address", "ADDR").ok_or(Refusal::BadSettings)?;
    let mount = request.settings.get("mount").map_or("secret", |mount| mount.trim_matches('/'));
    let mut uri = format!("{}/v1/{mount}/data/{}", address.trim_end_matches('/'), request.path);
    if let Some(version) = &request.version {
        // To Vault, version 0 is the latest one, which is no pin.
        let version: std::num::NonZeroU64 = version.parse().map_err(|_| Refusal::NotFound)?;
        uri = format!("{uri}?version={version}");
    }
    let uri = uri.parse::<Uri>().ok();
    uri.filter(|uri| matches!(uri.scheme_str(), Some("http" | "https"))).ok_or(Refusal::BadSettings)
}

#[allow(deprecated, reason = "ring is the one TLS provider in this build")]
fn crypto() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn trusting(file: Option<String>) -> Option<ClientConfig> {
    let mut roots = RootCertStore::empty();
    if let Some(file) = file {
        for certificate in CertificateDer::pem_file_iter(file).ok()? {
            roots.add(certificate.ok()?).ok()?;
        }
    }
    let config = ClientConfig::builder_with_provider(crypto().into());
    Some(
        config
            .with_safe_default_protocol_versions()
            .ok()?
            .with_root_certificates(roots)
            .with_no_client_auth(),
    )
}

fn token(request: &Request) -> Result<Option<String>, Refusal> {
    match request.settings.get("tokenFile") {
        Some(file) => std::fs::read_to_string(file).map(Some).map_err(|_| Refusal::BadSettings),
        None => Ok(variable("TOKEN")),
    }
}

fn setting(request: &Request, key: &str, ending: &str) -> Option<String> {
    request.settings.get(key).cloned().or_else(|| variable(ending))
}

fn variable(ending: &str) -> Option<String> {
    let set = |start| std::env::var(format!("{start}_{ending}")).ok().filter(|v| !v.is_empty());
    set("VAULT").or_else(|| set("BAO"))
}
