fn main() -> std::process::ExitCode {
    sluiceway::cli::main()
}
