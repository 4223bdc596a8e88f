//! `Cargo.toml` and `pyproject.toml`.

use serde_json::Value;

use super::{Manifest, Source, identity, keys, script_table, scripts, text, texts};

/// A table under `tool` shows that the project uses the command.
const PYTHON_TOOLS: [(&str, &str); 7] = [
    ("pytest", "pytest"),
    ("ruff", "ruff check"),
    ("black", "black ."),
    ("mypy", "mypy"),
    ("pyright", "pyright"),
    ("pylint", "pylint"),
    ("tox", "tox"),
];
const PYTHON_RUNNERS: [(&str, &str); 3] =
    [("uv.lock", "uv run"), ("poetry.lock", "poetry run"), ("pdm.lock", "pdm run")];

pub fn cargo(source: &Source) -> Option<Manifest> {
    let toml: Value = ::toml::from_str(&source.text).ok()?;
    let workspace = &toml["workspace"];
    let (own, shared) = (identity(&toml["package"]), identity(&workspace["package"]));
    let targets = toml["bin"].as_array().into_iter().flatten().chain([&toml["lib"]]);
    let excluded = texts(&workspace["exclude"]).into_iter().map(|pattern| format!("!{pattern}"));
    let commands = if workspace.is_null() {
        ["build", "test", "clippy"]
    } else {
        ["build", "test --workspace", "clippy"]
    };
    Some(Manifest {
        version: own.version.or(shared.version),
        description: own.description.or(shared.description),
        runner: "cargo",
        scripts: scripts(commands),
        dependencies: [keys(&toml["dependencies"]), keys(&workspace["dependencies"])].concat(),
        dev_dependencies: keys(&toml["dev-dependencies"]),
        entry_points: targets.filter_map(|it| text(&it["path"])).chain(["src/lib.rs".into()]).collect(),
        workspace: texts(&workspace["members"]).into_iter().chain(excluded).collect(),
        ..own
    })
}

pub fn pyproject(source: &Source) -> Option<Manifest> {
    let toml: Value = ::toml::from_str(&source.text).ok()?;
    let (project, tool) = (&toml["project"], &toml["tool"]);
    let poetry = &tool["poetry"];

    let tools = PYTHON_TOOLS.iter().filter(|(name, _)| tool.get(name).is_some()).map(|(_, command)| *command);
    let mut scripts = scripts(tools.chain(toml.get("build-system").map(|_| "python -m build")));
    let programs = [script_table(&project["scripts"]), script_table(&poetry["scripts"])].concat();
    let modules = programs.iter().filter_map(|(_, target)| Some(target.split_once(':')?.0.replace('.', "/")));
    let paths = |module| {
        ["{}.py", "{}/__init__.py", "src/{}.py", "src/{}/__init__.py"].map(|it| it.replace("{}", module))
    };
    let modules: Vec<String> = modules.collect();
    let entry_points = modules.iter().flat_map(|module| paths(module.as_str())).collect();
    scripts.extend(programs);

    let tables =
        |value: &Value| value.as_object().into_iter().flat_map(|it| it.values().cloned()).collect::<Vec<_>>();
    let groups = tables(&toml["dependency-groups"]).into_iter().flat_map(|group| requirements(&group));
    let poetry_groups = tables(&poetry["group"]).into_iter().flat_map(|group| keys(&group["dependencies"]));
    Some(Manifest {
        runner: PYTHON_RUNNERS.iter().find(|(lock, _)| source.sees(lock)).map_or("", |(_, runner)| runner),
        scripts,
        dependencies: [requirements(&project["dependencies"]), keys(&poetry["dependencies"])].concat(),
        dev_dependencies: groups.chain(poetry_groups).collect(),
        entry_points,
        workspace: texts(&tool["uv"]["workspace"]["members"]),
        ..identity(if project.get("name").is_some() { project } else { poetry })
    })
}

/// The names in a list such as `["click>=8", "anyio[trio]"]`.
fn requirements(list: &Value) -> Vec<String> {
    let name =
        |it: &String| it.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next().map(Into::into);
    texts(list).iter().filter_map(name).collect()
}
