/// The Linux release links musl. With musl's own allocator, threads wait for each other, and a hook
/// spends much of its time mapping memory.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    claude_harness::run()
}
