//! GitHub's rate limits. All of a test counts as one minute and one hour, but a client that is
//! told to wait for the next minute waits for one second.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::json;

use super::http::{Reply, Request};
use super::server::is_graphql;

#[derive(Default)]
pub struct Limits {
    rest_this_hour: u32,
    graphql_this_hour: u32,
    created_this_hour: u32,
    points_this_minute: u32,
    created_this_minute: u32,
    minute_ends: Option<Instant>,
}

impl Limits {
    /// Counts a request, or refuses it.
    pub fn spend(&mut self, request: &Request) -> Option<Reply> {
        if self.minute_ends.take_if(|end| *end <= Instant::now()).is_some() {
            (self.points_this_minute, self.created_this_minute) = (0, 0);
        }
        let graphql = is_graphql(request);
        let writes = !graphql && request.method != "GET";
        let creates = writes && request.method == "POST";
        let this_hour =
            if graphql { &mut self.graphql_this_hour } else { &mut self.rest_this_hour };
        if *this_hour >= 1000 {
            return Some(primary(request));
        }
        if creates && self.created_this_hour >= 500 {
            return Some(secondary(request, 3600));
        }
        if self.points_this_minute >= 900 || (creates && self.created_this_minute >= 80) {
            self.minute_ends.get_or_insert(Instant::now() + Duration::from_secs(1));
            return Some(secondary(request, 1));
        }
        *this_hour += 1;
        self.points_this_minute += if writes { 5 } else { 1 };
        self.created_this_minute += u32::from(creates);
        self.created_this_hour += u32::from(creates);
        None
    }
}

pub fn secondary(request: &Request, seconds: u64) -> Reply {
    limited(request, "You have exceeded a secondary rate limit.").header("retry-after", seconds)
}

fn primary(request: &Request) -> Reply {
    limited(request, "API rate limit exceeded for installation.")
        .header("x-ratelimit-remaining", 0)
        .header("x-ratelimit-reset", Timestamp::now().as_second() + 3600)
}

fn limited(request: &Request, message: &str) -> Reply {
    if is_graphql(request) {
        return Reply::new(200, json!({"errors": [{"type": "RATE_LIMITED", "message": message}]}));
    }
    Reply::error(403, message)
}
