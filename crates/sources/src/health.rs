//! How each source is doing.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use coreflow_core::table::terminal_text;
use coreflow_formats::input::format_date;
use serde::{Serialize, Serializer};

pub struct Health {
    report: Mutex<Report>,
    /// Says something to the user.
    tell: fn(&str),
}

/// Times are in seconds since 1970.
#[derive(Clone, Default, Serialize)]
pub struct Report {
    /// A path, or an address without its credentials.
    pub source: Arc<str>,
    #[serde(serialize_with = "as_date")]
    pub last_success: Option<i64>,
    /// It stays after a later success.
    pub last_error: Option<String>,
    #[serde(serialize_with = "as_date")]
    pub last_error_time: Option<i64>,
    /// Since the last success.
    pub failures: u32,
}

impl Health {
    pub(crate) fn new(source: &str, tell: fn(&str)) -> Arc<Self> {
        let report = Report { source: terminal_text(source).into(), ..Report::default() };
        Arc::new(Self { report: Mutex::new(report), tell })
    }

    pub fn report(&self) -> Report {
        self.lock().clone()
    }

    pub(crate) fn name(&self) -> Arc<str> {
        self.lock().source.clone()
    }

    pub(crate) fn succeed(&self) {
        let mut report = self.lock();
        (report.last_success, report.failures) = (Some(now()), 0);
    }

    /// Notes a failure, and says whether it is a new one.
    pub(crate) fn note(&self, cause: &str) -> bool {
        let (mut report, cause) = (self.lock(), terminal_text(cause).into_owned());
        let is_new =
            report.last_error.replace(cause.clone()) != Some(cause) || report.failures == 0;
        (report.last_error_time, report.failures) =
            (Some(now()), report.failures.saturating_add(1));
        is_new
    }

    /// Notes it, and tells it unless it only goes on.
    pub(crate) fn fail(&self, cause: &str) {
        if self.note(cause) {
            self.tell(cause);
        }
    }

    pub(crate) fn tell(&self, message: &str) {
        (self.tell)(&format!("{}: {}", self.name(), terminal_text(message)));
    }

    fn lock(&self) -> MutexGuard<'_, Report> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

fn as_date<Out: Serializer>(time: &Option<i64>, out: Out) -> Result<Out::Ok, Out::Error> {
    time.and_then(format_date).serialize(out)
}
