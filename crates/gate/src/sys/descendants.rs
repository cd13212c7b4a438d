//! Ends every process that descends from this one, daemons included.
//!
//! A build server that outlived a trial would go on seeing the trial's files, and serve them to the
//! user's next build.

/// Makes this process the parent of each descendant whose own parent ends.
pub fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

/// Other systems end only the command's process group.
#[cfg(not(target_os = "linux"))]
pub fn end_all() {}

#[cfg(target_os = "linux")]
pub fn end_all() {
    use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, wait, waitpid};

    fn parent_of(process: Pid) -> Option<Pid> {
        let status = std::fs::read(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
        // The program's name comes before the parent's id, in brackets, and may hold blanks.
        let status = String::from_utf8_lossy(&status);
        let (_, fields) = status.rsplit_once(')')?;
        Pid::from_raw(fields.split_whitespace().nth(1)?.parse().ok()?)
    }

    // The wait fails once no child is left. Each round ends one generation, whose children then
    // become ours.
    while wait(WaitOptions::NOHANG).is_ok() {
        let children: Vec<Pid> = std::fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .filter_map(|entry| Pid::from_raw(entry.ok()?.file_name().to_str()?.parse().ok()?))
            .filter(|process| parent_of(*process) == Some(getpid()))
            .filter(|child| kill_process(*child, Signal::KILL).is_ok())
            .collect();
        if children.is_empty() {
            return;
        }
        for child in children {
            let _ = waitpid(Some(child), WaitOptions::empty());
        }
    }
}
