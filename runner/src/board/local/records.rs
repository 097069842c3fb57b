//! Deployment records in the ledger. None is ever deleted.

use jiff::Timestamp;
use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior, params};
use serde_json::Value;
use sluiceway_wire::{StackId, payload::Payload};

use super::ledger::{Fault, Result};
use crate::board::{NewRecord, Record, RecordId, State, Status};

/// The newest 200, every open one, and each stack's from its last success on.
const RECENT: &str = "
    id > (SELECT max(id) FROM records) - 200
    OR state NOT IN ('success', 'inactive', 'failure', 'error')
    OR id >= (SELECT coalesce(max(id), 0) FROM records AS other
              WHERE other.stack = records.stack AND other.state = 'success')";

pub fn recent(ledger: &Connection) -> Result<Vec<Record>> {
    select(ledger, RECENT, [])
}

pub fn recent_of(ledger: &Connection, stacks: &[StackId]) -> Result<Vec<Record>> {
    let wanted = format!("stack IN (SELECT value FROM json_each(?)) AND ({RECENT})");
    select(ledger, &wanted, [serde_json::to_string(stacks)?])
}

pub fn all(
    ledger: &Connection,
    stack: Option<&StackId>,
    since: Option<Timestamp>,
) -> Result<Vec<Record>> {
    let records = select(ledger, "?1 IS NULL OR stack = ?1", [stack.map(StackId::as_str)])?;
    Ok(records.into_iter().rev().filter(|record| Some(record.created_at) >= since).collect())
}

pub fn one(ledger: &Connection, id: RecordId) -> Result<Option<Record>> {
    Ok(select(ledger, "id = ?", [id.0.cast_signed()])?.pop())
}

pub fn open(ledger: &Connection, new: NewRecord<'_>) -> Result<Record> {
    let NewRecord { stack, environment, commit, payload } = new;
    let (stored, now) = (serde_json::to_string(&payload.stored())?, Timestamp::now());
    ledger.execute(
        "INSERT INTO records
             (stack, environment, commit_id, created_at, payload, state, description, status_at)
         VALUES (?1, ?2, ?3, ?4, ?5, 'queued', '', ?4)",
        params![stack.as_str(), environment, commit, now.to_string(), stored],
    )?;
    Ok(Record {
        id: RecordId(ledger.last_insert_rowid().unsigned_abs()),
        stack: stack.clone(),
        environment: environment.to_owned(),
        commit: commit.to_owned(),
        created_at: now,
        payload: Some(payload.clone()),
        status: Some(Status::new(State::Queued, "", now)),
    })
}

pub fn set_status(ledger: &Connection, id: RecordId, status: &Status) -> Result<()> {
    // The ledger keeps one status a record, so no other run may write between the look and the write.
    let ledger = Transaction::new_unchecked(ledger, TransactionBehavior::Immediate)?;
    let record = one(&ledger, id)?.ok_or(Fault::Damaged("no such record"))?;
    if record.status.is_some_and(|earlier| earlier.outlasts(status.state)) {
        return Ok(());
    }
    let state = serde_json::to_value(status.state)?;
    ledger.execute(
        "UPDATE records SET state = ?, description = ?, status_at = ? WHERE id = ?",
        params![state.as_str(), status.description, status.at.to_string(), id.0.cast_signed()],
    )?;
    Ok(ledger.commit()?)
}

fn select(ledger: &Connection, wanted: &str, values: impl Params) -> Result<Vec<Record>> {
    let mut query = ledger.prepare(&format!("SELECT * FROM records WHERE {wanted} ORDER BY id"))?;
    query.query_and_then(values, record)?.collect()
}

fn record(row: &Row) -> Result<Record> {
    let text = |column: &str| row.get::<_, String>(column);
    let time = |column| text(column)?.parse().map_err(|_| Fault::Damaged("a time that is none"));
    Ok(Record {
        id: RecordId(row.get::<_, i64>("id")?.unsigned_abs()),
        stack: text("stack")?.into(),
        environment: text("environment")?,
        commit: text("commit_id")?,
        created_at: time("created_at")?,
        payload: serde_json::from_str(&text("payload")?).ok().as_ref().and_then(Payload::read),
        status: Some(Status {
            state: serde_json::from_value(Value::String(text("state")?)).unwrap_or(State::Queued),
            description: text("description")?,
            at: time("status_at")?,
            after_success: false,
        }),
    })
}
