#[tokio::main]
async fn main() -> std::process::ExitCode {
    steward::run_cli().await
}
