mod faults;
mod forge;
mod issue;
mod records;

use sluiceway::board::Board;
use sluiceway::board::github::GitHubBoard;
use sluiceway_testkit::github::GitHub;

use super::{body, github_board};

async fn with_dashboard() -> (GitHub, GitHubBoard) {
    let github = GitHub::start();
    let board = github_board(&github);
    board.create_dashboard(&body("first")).await.unwrap();
    (github, board)
}
