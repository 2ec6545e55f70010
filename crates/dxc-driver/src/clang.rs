//! A clang that has started, and waits for its source.
//!
//! To load clang's libraries takes longer than to compile a small shader. So the plugin stops clang before it opens the
//! source, and runs the preprocessor in a fork. `llvm/Preprocess.cpp` has the other side, and the protocol.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

/// How a run of clang has ended.
pub struct Done {
    pub status: ExitStatus,
    pub messages: String,
}

pub struct Waiting {
    clang: Child,
    socket: UnixStream,
    messages: PathBuf,
}

/// Runs clang from start to end.
pub fn run(clang: &mut Command) -> io::Result<Done> {
    let output = clang.stdout(std::process::Stdio::inherit()).output()?;
    Ok(Done { status: output.status, messages: String::from_utf8_lossy(&output.stderr).into_owned() })
}

impl Waiting {
    /// The command must load the plugin. Its messages go through the file `messages`.
    pub fn start(mut clang: Command, messages: &Path) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let file = File::options().create(true).append(true).open(messages)?;
        let clang = clang.env("GPU_LEGALIZE_WAIT", "1").stdin(OwnedFd::from(theirs)).stderr(file).spawn()?;
        Ok(Self { clang, socket, messages: messages.to_owned() })
    }

    /// Runs another command of the same clang. If the waiting one has failed already, this says how.
    pub fn run_first(&mut self, other: &Command) -> io::Result<Done> {
        let words = [other.get_program()].into_iter().chain(other.get_args());
        let line: Vec<u8> = words.flat_map(|word| [word.as_bytes(), b"\0"].concat()).collect();
        let request = [&(line.len() as u32).to_ne_bytes()[..], &line].concat();
        let mut status = [0; 4];
        let status = match self.socket.write_all(&request).and_then(|()| self.socket.read_exact(&mut status))
        {
            Ok(()) => ExitStatus::from_raw(i32::from_ne_bytes(status)),
            Err(_) => self.clang.wait()?,
        };
        self.done(status)
    }

    /// Lets clang read its source.
    pub fn finish(mut self) -> io::Result<Done> {
        self.socket.write_all(b"\n")?;
        self.socket.shutdown(std::net::Shutdown::Write)?;
        let status = self.clang.wait()?;
        self.done(status)
    }

    fn done(&self, status: ExitStatus) -> io::Result<Done> {
        let messages = String::from_utf8_lossy(&fs::read(&self.messages)?).into_owned();
        fs::write(&self.messages, "")?;
        Ok(Done { status, messages })
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        let _ = self.clang.kill();
        let _ = self.clang.wait();
    }
}
