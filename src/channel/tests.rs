use std::fs;

use tempfile::TempDir;

use super::*;

struct Fixture(TempDir);

impl Fixture {
    fn new(files: &[(&str, &str)]) -> Self {
        let dir = TempDir::new().unwrap();
        for (name, text) in files {
            let path = dir.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.replace("ROOT", dir.path().to_str().unwrap())).unwrap();
        }
        Self(dir)
    }

    fn open(&self, channel: Channel, args: &[&str], env: &[(&str, &str)]) -> Result<Invocation> {
        let home = self.0.path().join("home");
        let env = env.iter().copied().chain([("CODEX_HOME", home.to_str().unwrap())]);
        let call = Invocation {
            cmd: vec!["cli".into()],
            args: args.iter().map(|&arg| arg.into()).collect(),
            env: env.map(|(key, value)| (key.into(), value.into())).collect(),
        };
        open(channel, call, "F1's \"rules\"", &self.0.path().join("out"), self.0.path())
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("out").join("f1.instructions.md")
    }
}

#[test]
fn claude_keeps_the_users_text_and_file() {
    let fixture = Fixture::new(&[("mine.md", "from a file")]);
    let args = ["--append-system-prompt=inline", "--continue", "--append-system-prompt-file", "mine.md"];
    let call = fixture.open(Channel::Claude, &args, &[]).unwrap();
    assert_eq!(call.cmd, ["cli", "--append-system-prompt-file", fixture.file().to_str().unwrap()]);
    assert_eq!(call.args, ["--continue"]);
    assert_eq!(fs::read_to_string(fixture.file()).unwrap(), "inline\n\nfrom a file\n\nF1's \"rules\"");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fixture.file().metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn opencode_keeps_the_users_config() {
    let fixture = Fixture::new(&[]);
    let theirs =
        r#"{"permission": {"*": "deny", "bash": "ask", "!": "allow"}, /* mine */ "instructions": ["a.md"],}"#;
    let call = fixture.open(Channel::Opencode, &[], &[(OPENCODE, theirs)]).unwrap();
    // The order of its permission rules decides which one wins.
    let permission = r#""permission":{"*":"deny","bash":"ask","!":"allow"}"#;
    let file = serde_json::to_string(&fixture.file()).unwrap();
    assert_eq!(call.env[OPENCODE], format!(r#"{{{permission},"instructions":["a.md",{file}]}}"#));
}

#[test]
fn a_value_that_cannot_be_kept_closes_the_channel() {
    let error = |channel, args, env| Fixture::new(&[]).open(channel, args, env).unwrap_err().to_string();
    assert_eq!(
        error(Channel::Opencode, &[], &[(OPENCODE, "[")]),
        "OPENCODE_CONFIG_CONTENT is not a JSON object"
    );
    assert_eq!(error(Channel::Claude, &["--append-system-prompt-file", "gone"], &[]), "gone cannot be read");
}

#[test]
fn copilot_keeps_the_users_folders() {
    let fixture = Fixture::new(&[]);
    let call = fixture.open(Channel::Copilot, &[], &[(COPILOT, "/mine")]).unwrap();
    assert_eq!(call.env[COPILOT], format!("/mine,{}", fixture.file().parent().unwrap().display()));
}

#[cfg(unix)]
#[test]
fn codex_keeps_the_value_that_it_would_have_used() {
    let user = "developer_instructions = 'user'\n";
    let trusting = format!("{user}[projects.'ROOT']\ntrust_level = 'trusted'");
    for (config, args, kept) in [
        ("", &[][..], ""),
        (user, &[], "user\\n\\n"),
        (&format!("\u{feff}{}", user.replace('\n', "\r\n")), &[], "user\\n\\n"),
        (user, &["-p", "work"], "profile\\n\\n"),
        (&trusting, &["-p", "work"], "project\\n\\n"),
        (&trusting, &["-c", "developer_instructions=\"a\\tb\""], "a\\tb\\n\\n"),
        (user, &["--config=developer_instructions=bare words"], "bare words\\n\\n"),
    ] {
        let fixture = Fixture::new(&[
            ("home/config.toml", config),
            ("home/work.config.toml", "developer_instructions = 'profile'"),
            (".codex/config.toml", "developer_instructions = 'project'"),
        ]);
        let call = fixture.open(Channel::Codex, args, &[]).unwrap();
        assert_eq!(call.cmd, ["cli", "-c", &format!(r#"developer_instructions="{kept}F1's \"rules\"""#)]);
        assert!(!call.args.concat().contains("developer"));
    }
}
