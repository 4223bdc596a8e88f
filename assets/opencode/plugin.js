// F1's hooks for OpenCode, which takes them as a plugin. It speaks to the editor as
// lua/f1/link/programs/wire.lua does, and nothing here may fail or hold up a turn.
import { randomBytes } from "node:crypto";
import { appendFile } from "node:fs";
import { connect } from "node:net";

const PATIENCE_MS = 500;

function ask(payload) {
  return new Promise((resolve) => {
    const socket = connect(process.env.F1_LINK);
    const finish = (reply) => {
      clearTimeout(timer);
      socket.destroy();
      resolve(reply ?? {});
    };
    let timer = setTimeout(finish, PATIENCE_MS);
    let received = "";
    socket.setEncoding("utf8");
    socket.on("error", () => {
      // An agent that outlives its editor leaves its reports in a file, for the next editor to read.
      const missed = JSON.stringify({ event: payload.kind, payload: JSON.stringify({ ...payload, diff: undefined }) });
      if (process.env.F1_MISSED) appendFile(process.env.F1_MISSED, missed + "\n", { mode: 0o600 }, () => {});
      finish();
    });
    socket.on("close", () => finish());
    socket.on("data", (chunk) => {
      const lines = (received + chunk).split("\n");
      received = lines.pop();
      for (const message of lines.map((line) => JSON.parse(line))) {
        if (message.wait === undefined) return finish(message.result);
        clearTimeout(timer);
        timer = message.wait > 0 ? setTimeout(finish, message.wait) : undefined;
      }
    });
    const request = { key: process.env.F1_LINK_ID, ask: "hook", event: payload.kind, payload: JSON.stringify(payload) };
    socket.write(JSON.stringify(request) + "\n");
  });
}

export const F1 = async ({ client, directory }) => {
  delete process.env[process.env.F1_UNSET];
  delete process.env.F1_UNSET;
  // An OpenCode that this one starts inherits the plugin, but is not the session.
  process.env.F1_LINK_OWNER ??= `${process.pid} ${process.env.F1_LINK_ID}`;
  const [owner, key] = process.env.F1_LINK_OWNER.split(" ");
  if (key === process.env.F1_LINK_ID && owner !== String(process.pid)) return {};

  const subagents = new Set();
  // What a compaction made the model forget, by conversation. It goes in the system prompt from then on.
  const restored = new Map();
  ask({ kind: "start", cwd: directory });

  async function permission({ id, sessionID, permission, metadata }) {
    const edit = permission === "edit" ? { path: metadata?.filepath, diff: metadata?.diff } : {};
    const { response } = await ask({ kind: "permission", id, ...edit });
    if (response) {
      await client.postSessionIdPermissionsPermissionId({ path: { id: sessionID, permissionID: id }, body: { response } });
    }
  }

  return {
    async event({ event: { type, properties } }) {
      const isMain = !subagents.has(properties?.sessionID);
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      else if (type === "permission.asked") permission(properties).catch(() => {});
      else if (type === "permission.replied") ask({ kind: "tool" });
      else if (type === "file.edited") ask({ kind: "tool", path: properties.file });
      else if (type === "session.idle" && isMain) ask({ kind: "stop" });
      else if (type === "session.compacted" && isMain) {
        restored.set(properties.sessionID, ask({ kind: "other", forgot: true }));
      }
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      if (subagents.has(sessionID)) return;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      const { context } = await ask({ kind: "prompt", conversation: sessionID, cwd: directory, prompt: typed.join("\n") });
      if (context) {
        // Parts are sorted by id, and this one is to come last.
        const id = (parts.at(-1)?.id ?? "prt_") + randomBytes(4).toString("hex");
        parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
      }
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const { context } = (await restored.get(sessionID)) ?? {};
      if (context) system.push(context);
    },
  };
};
