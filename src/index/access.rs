//! Which files an agent is never told of: credentials, and what its own settings deny.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::file::File;
use super::languages::{Language, lists};

const NAMES: &str = ".envrc .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd .git-credentials .dockercfg \
    .s3cfg .boto .vault-token .dev.vars .secret .secrets kubeconfig auth.json token.json key.properties \
    keystore.properties wp-config.php";
const EXTENSIONS: &str = "env pem key p8 p12 pfx pkcs12 ppk jks keystore kdbx keytab gpg ovpn tfvars tfstate \
    kubeconfig secret secrets";
const STARTS: &str = ".env. .env- .env_ id_rsa id_dsa id_ecdsa id_ed25519 terraform.tfstate";
const FOLDERS: &str = ".ssh .aws .gnupg .kube .secrets";
/// In the name of a data file or of its folder. Code that handles credentials has such names too.
const DATA_WORDS: &str = "secret secrets credentials creds passwords";
const DATA_STARTS: &str = "service-account service_account serviceaccount";
const DATA_EXTENSIONS: &str = "json yaml yml toml ini conf cfg txt xml properties csv enc";
/// Such a file shows the names of the settings, without their values.
const TEMPLATE_ENDS: &str = ".example .sample .template .dist";

/// Whether the name of `file` marks it as holding keys or passwords.
pub fn is_credential(file: &File) -> bool {
    let (name, extension) = (file.name().to_ascii_lowercase(), file.extension().to_ascii_lowercase());
    if name.ends_with(".php") && lists(NAMES, &name) {
        return true;
    }
    let is_code = Language::of_extension(&extension).is_some() && !extension.starts_with("tf");
    if is_code || TEMPLATE_ENDS.split(' ').any(|end| name.ends_with(end)) {
        return false;
    }
    let starts = |list: &str| list.split_ascii_whitespace().any(|start| name.starts_with(start));
    let in_folder = |list| file.folder().split('/').any(|folder| lists(list, folder));
    let is_data = extension.is_empty() || lists(DATA_EXTENSIONS, &extension);
    let says_so = || name.split(['.', '-', '_']).any(|word| lists(DATA_WORDS, word)) || starts(DATA_STARTS);
    lists(NAMES, &name)
        || lists(EXTENSIONS, &extension)
        || name.ends_with(".tfvars.json")
        || starts(STARTS)
        || in_folder(FOLDERS)
        || is_data && (says_so() || in_folder(DATA_WORDS))
}

/// Patterns in the syntax of `.gitignore`, from the project's root.
pub struct Deny(Gitignore);

impl Deny {
    pub fn new(patterns: &[String]) -> Self {
        let mut builder = GitignoreBuilder::new(Path::new(""));
        // On a filesystem that ignores case, a pattern in any case denies the file.
        let _ = builder.case_insensitive(cfg!(any(windows, target_os = "macos")));
        for pattern in patterns {
            let _ = builder.add_line(None, pattern.trim_start_matches('\u{feff}').trim_end_matches('\r'));
        }
        Self(builder.build().unwrap_or_else(|_| Gitignore::empty()))
    }

    /// As in git, no later pattern takes back a file whose folder is denied.
    pub fn covers(&self, file: &File) -> bool {
        let mut folders = file.native.ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
        !self.0.is_empty()
            && (self.0.matched(&file.native, false).is_ignore()
                || folders.any(|folder| self.0.matched(folder, true).is_ignore()))
    }
}
