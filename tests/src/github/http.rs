//! Just enough HTTP/1.1, with a thread for each connection so that a test can cut or hold any one.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::{Value, json};

pub struct Request {
    pub method: String,
    /// Still percent-encoded.
    pub path: String,
    pub query: BTreeMap<String, String>,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

impl Reply {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({"message": message}))
    }

    pub fn not_found() -> Self {
        Self::error(404, "Not Found")
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

pub struct Listener {
    socket: TcpListener,
    stopped: Arc<AtomicBool>,
}

impl Listener {
    pub fn bind() -> Self {
        Self {
            socket: TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(),
            stopped: Arc::default(),
        }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.socket.local_addr().unwrap())
    }

    /// Where `answer` gives no reply, the connection is cut.
    pub fn serve(&self, answer: impl Fn(Request) -> Option<Reply> + Clone + Send + 'static) {
        let (socket, stopped) = (self.socket.try_clone().unwrap(), Arc::clone(&self.stopped));
        thread::spawn(move || {
            for stream in
                socket.incoming().take_while(|_| !stopped.load(Ordering::SeqCst)).flatten()
            {
                let answer = answer.clone();
                thread::spawn(move || {
                    let mut reader = BufReader::new(&stream);
                    while read(&mut reader).and_then(&answer).is_some_and(|r| write(&stream, &r)) {}
                });
            }
        });
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Wakes the thread that waits for a connection.
        let _ = TcpStream::connect(self.socket.local_addr().unwrap());
    }
}

fn read(reader: &mut BufReader<&TcpStream>) -> Option<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        reader.read_until(b'\n', &mut head).ok().filter(|read| *read > 0)?;
    }
    let mut slots = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut slots);
    parsed.parse(&head).ok()?;
    let headers: BTreeMap<String, String> = (parsed.headers.iter())
        .map(|h| (h.name.to_lowercase(), String::from_utf8_lossy(h.value).into_owned()))
        .collect();
    let mut body = vec![0; headers.get("content-length").map_or(Some(0), |n| n.parse().ok())?];
    reader.read_exact(&mut body).ok()?;
    let (path, query) = parsed.path?.split_once('?').unwrap_or((parsed.path?, ""));
    Some(Request {
        method: parsed.method?.to_owned(),
        path: path.to_owned(),
        query: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}

fn write(mut stream: &TcpStream, reply: &Reply) -> bool {
    let body = if reply.body.is_null() { String::new() } else { reply.body.to_string() };
    let mut text = format!("HTTP/1.1 {} \r\ncontent-type: application/json\r\n", reply.status);
    for (name, value) in &reply.headers {
        text += &format!("{name}: {value}\r\n");
    }
    text += &format!("content-length: {}\r\n\r\n{body}", body.len());
    stream.set_nodelay(true).and_then(|()| stream.write_all(text.as_bytes())).is_ok()
}
