fn main() -> Result<(), lambda_runtime::Error> {
    steward::serve_tick()
}
