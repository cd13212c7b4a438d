//! Overlays in a mount namespace of this process's own.

use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::sched::{CloneFlags, unshare};
use rustix::fs::{Mode, OFlags};
use rustix::mount::{self, MountFlags, MountPropagationFlags};
use rustix::process::{getegid, geteuid};

use super::Mount;

/// Whether an overlay would show the folder as it is, and take writes to it.
pub fn can_cover(folder: &Path) -> bool {
    // A user namespace knows one user and one group, and an overlay cannot copy up a file of any
    // other.
    (geteuid().is_root() || is_owned_by_user(folder)) && !holds_a_mount(folder)
}

fn is_owned_by_user(folder: &Path) -> bool {
    folder
        .metadata()
        .is_ok_and(|meta| meta.uid() == geteuid().as_raw() && meta.gid() == getegid().as_raw())
}

/// An overlay does not show what is mounted below it.
fn holds_a_mount(folder: &Path) -> bool {
    let table = fs::read("/proc/self/mountinfo").unwrap_or_default();
    String::from_utf8_lossy(&table)
        .lines()
        .filter_map(|line| line.split(' ').nth(4))
        .map(|point| PathBuf::from(point.replace(r"\040", " ")))
        .any(|point| point != folder && point.starts_with(folder))
}

/// Makes the mounts in their order. The process must not have started a thread.
pub fn mount_all(mounts: &[Mount]) -> Result<()> {
    let namespace_option = enter_namespace().context("cannot enter a mount namespace")?;
    // A mount can hide the sources of later ones, so all are opened first.
    let sources: Vec<Vec<OwnedFd>> = mounts.iter().map(open_sources).collect::<Result<_>>()?;
    for (mount, sources) in mounts.iter().zip(sources) {
        attach(mount.path(), &sources, namespace_option)
            .with_context(|| format!("cannot mount over {}", mount.path().display()))?;
    }
    Ok(())
}

/// Returns the overlay's option for this kind of namespace.
fn enter_namespace() -> Result<&'static str> {
    let user = geteuid().as_raw();
    let group = getegid().as_raw();
    let mut namespace_option = "redirect_dir=on";
    if unshare(CloneFlags::CLONE_NEWNS).is_err() {
        unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
        // The user stays who they are, since many programs act differently for root.
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
        namespace_option = "userxattr";
    }
    // Without this, root's mounts would appear in every other process too.
    mount::mount_change(
        "/",
        MountPropagationFlags::PRIVATE | MountPropagationFlags::REC,
    )?;
    Ok(namespace_option)
}

/// Opens the source of a bind, or the lower, upper and work folders of an overlay.
fn open_sources(mount: &Mount) -> Result<Vec<OwnedFd>> {
    let (path, changes) = match mount {
        Mount::Bind { source, .. } => return Ok(vec![open(source)?]),
        Mount::Overlay { path, changes } => (path, changes),
    };
    let upper = changes.join("upper");
    if !upper.exists() {
        fs::create_dir_all(&upper)?;
        // The overlay's top folder shows the mode and the time of the upper one.
        let meta = path.metadata()?;
        File::open(&upper)?.set_modified(meta.modified()?)?;
        fs::set_permissions(&upper, meta.permissions())?;
    }
    // A `volatile` overlay leaves its work folder unfit for the next mount.
    let work = tempfile::tempdir_in(changes)?.keep();
    Ok(vec![open(path)?, open(&upper)?, open(&work)?])
}

fn open(path: &Path) -> Result<OwnedFd> {
    rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
        .with_context(|| format!("cannot open {}", path.display()))
}

fn attach(path: &Path, sources: &[OwnedFd], namespace_option: &str) -> Result<()> {
    // These names also spare us the escaping of commas and colons in a path.
    let names: Vec<String> = sources
        .iter()
        .map(|fd| format!("/proc/self/fd/{}", fd.as_raw_fd()))
        .collect();
    if let [lower, upper, work] = names.as_slice() {
        // Without `volatile`, the end of each trial would wait for the whole disk to be flushed.
        let options = format!(
            "lowerdir={lower},upperdir={upper},workdir={work},index=off,volatile,{namespace_option}"
        );
        let options = std::ffi::CString::new(options)?;
        mount::mount(
            "overlay",
            path,
            "overlay",
            MountFlags::empty(),
            options.as_c_str(),
        )?;
    } else if let [source] = names.as_slice() {
        if !path.exists() {
            fs::create_dir_all(path)?;
        }
        mount::mount_bind_recursive(source, path)?;
    }
    Ok(())
}
