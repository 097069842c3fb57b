//! Posting messages. Nothing is sent twice, since a request that got no answer may have arrived.

use std::{sync::Arc, thread, time::Duration};

use secrecy::ExposeSecret;
use ureq::{
    Agent, Error,
    tls::{Certificate, TlsConfig},
};

use super::{
    channel::Channel,
    message::{Message, Origin},
};

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Sends to all channels at once, and to each in order. Gives what went wrong for each channel, in
/// words that hold nothing of its address.
pub fn send(channels: &[Channel], messages: &[Message], origin: &Origin) -> Vec<Vec<String>> {
    thread::scope(|scope| {
        let senders = channels.iter().map(|channel| {
            let sender = move || send_to(channel, messages, origin, TIME_LIMIT);
            thread::Builder::new().spawn_scoped(scope, sender)
        });
        let ended = Vec::from_iter(senders).into_iter().map(|sender| sender.ok()?.join().ok());
        ended
            .map(|problems| problems.unwrap_or_else(|| vec!["could not be tried".into()]))
            .collect()
    })
}

fn send_to(
    channel: &Channel,
    messages: &[Message],
    origin: &Origin,
    time_limit: Duration,
) -> Vec<String> {
    let (agent, mut problems) = (agent(channel, time_limit), Vec::new());
    for body in messages.iter().filter_map(|message| channel.body(message, origin).ok()) {
        let request = agent.post(channel.url.expose_secret()).content_type("application/json");
        match request.send(body).map(|response| response.status()) {
            Ok(status) if status.is_success() => {}
            Ok(status) => problems.push(format!("answered {}", status.as_u16())),
            // Each further message would hold up the run as long again.
            Err(error) => {
                problems.push(kind_of(&error, time_limit));
                break;
            }
        }
    }
    problems
}

fn agent(channel: &Channel, time_limit: Duration) -> Agent {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = Vec::from_iter(roots.iter().map(|der| Certificate::from_der(der).to_owned()));
    #[allow(deprecated, reason = "ring is the one TLS provider in this build")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(roots.into());
    let config = Agent::config_builder()
        .tls_config(tls.unversioned_rustls_crypto_provider(crypto).build())
        .user_agent("sluiceway")
        .timeout_global(Some(time_limit))
        .max_redirects(0)
        .http_status_as_error(false);
    if channel.is_on_this_machine() { config.proxy(None) } else { config }.build().into()
}

/// An error's own text may quote the address.
fn kind_of(error: &Error, time_limit: Duration) -> String {
    match error {
        Error::Timeout(_) => format!("gave no answer in {} s", time_limit.as_secs()),
        Error::HostNotFound => "has a host name that does not resolve".into(),
        Error::Tls(_) | Error::Rustls(_) => "could not be reached over TLS".into(),
        Error::ConnectProxyFailed(_) => "could not be reached through the proxy".into(),
        Error::Io(error) => format!("could not be reached ({})", error.kind()),
        _ => "could not be reached".into(),
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;
    use crate::notify::ChannelInputs;

    #[test]
    fn a_channel_that_never_answers_is_given_up_after_one_message() {
        let silent = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/key", silent.local_addr().unwrap());
        let inputs = ChannelInputs(|name: &str| (name == "webhook-url").then(|| url.clone()));
        let channel = inputs.channels().remove(0).unwrap();
        let (messages, second) = ([Message::Test, Message::Test], Duration::from_secs(1));
        let problems = send_to(&channel, &messages, &Origin::default(), second);
        assert_eq!(problems, ["gave no answer in 1 s"]);
    }
}
