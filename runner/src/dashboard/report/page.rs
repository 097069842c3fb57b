use sluiceway_wire::review::Standing;

use super::{bullets, whole_diff, within};
use crate::dashboard::{
    Content, Look, PreviewPage, Row,
    counts::{counted, counts_text, destroys_text},
    draw::titled,
    links::link,
    text::{clipped, dotted, is_unprintable},
};

const MOST_BYTES: usize = 65_535;

/// The page of a pending or drifted row.
pub fn preview_page(row: &Row, look: &Look) -> Option<PreviewPage> {
    let Content::Previewed(previewed) = &row.content else { return None };
    let diff = Some(&previewed.diff).filter(|diff| diff.standing != Standing::InSync)?;
    let digests = [
        ("hash", Some(diff.hash)),
        ("fingerprint", diff.fingerprint),
        ("seal", diff.seal),
        ("source", previewed.source),
    ];
    let digests = dotted(digests.map(|(name, digest)| digest.map(|it| format!("{name} `{it}`"))));
    let summary = [
        destroys_text(&counted(row.stack.clone(), diff))
            .map(|destroys| format!(":warning: **This deploy has {destroys}.**")),
        Some(format!("A tick on the dashboard approves this change: {digests}")),
        look.links.repository.is_some().then(|| {
            let log = look.links.job.and_then(|_| look.links.log(previewed.run));
            dotted([link("Job summary", look.links.run(previewed.run)), link("Log", log)])
        }),
    ];

    let mut text = whole_diff(diff);
    let sources = row.attribution.as_ref().map(|it| titled(it, look)).unwrap_or_default();
    if !sources.is_empty() {
        text.push("**Since the last deploy**".to_owned());
        text.extend(bullets(sources));
    }
    let name = clipped(&row.stack.as_str().replace(is_unprintable, " "), 150);
    Some(PreviewPage {
        stack: row.stack.clone(),
        title: format!("{name}: {}", counts_text(diff)),
        summary: summary.into_iter().flatten().collect::<Vec<_>>().join("\n\n"),
        text: within(MOST_BYTES, text.join("\n\n")),
    })
}
