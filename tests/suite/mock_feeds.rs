//! A web server on loopback whose answers a test chooses.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

#[derive(Clone)]
pub struct Request {
    pub path: String,
    /// In lower case.
    pub headers: String,
    /// How many requests for this path came before it.
    pub number: usize,
    pub time: Instant,
}

pub struct Site {
    pub host: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Site {
    /// `answer` gives the bytes of the whole reply, and may take its time.
    pub fn start(answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site =
            Self { host: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let (requests, answer) = (site.requests.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let (requests, answer) = (requests.clone(), answer.clone());
                std::thread::spawn(move || {
                    let lines = BufReader::new(&socket).lines().map_while(Result::ok);
                    let lines = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
                    let path = lines.first()?.split(' ').nth(1)?.to_owned();
                    let mut all = requests.lock().unwrap();
                    let number = all.iter().filter(|it| it.path == path).count();
                    let request = Request {
                        path,
                        headers: lines[1..].join("\n").to_lowercase(),
                        number,
                        time: Instant::now(),
                    };
                    all.push(request.clone());
                    drop(all);
                    socket.write_all(&answer(&request)).ok()
                });
            }
        });
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    pub fn requests(&self, path: &str) -> Vec<Request> {
        self.requests.lock().unwrap().iter().filter(|it| it.path == path).cloned().collect()
    }
}

pub fn reply(status: u16, headers: &[&str], body: impl AsRef<[u8]>) -> Vec<u8> {
    let (body, headers) =
        (body.as_ref(), headers.iter().map(|it| format!("{it}\r\n")).collect::<String>());
    let head = format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

/// Each item is an id and a text.
pub fn rss(items: &[(&str, &str)]) -> String {
    let item = |(id, text): &(&str, &str)| {
        format!("<item><guid>{id}</guid><description>{text}</description></item>")
    };
    let items: String = items.iter().map(item).collect();
    format!("<rss version=\"2.0\"><channel><title>Gazette</title>{items}</channel></rss>")
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "never: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
