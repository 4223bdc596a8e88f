// F1's hooks for OpenCode, which takes them as a plugin.
import { randomBytes } from "node:crypto";
import { ask, isTheSession } from "../wire.js";

export const F1 = async ({ client, directory }) => {
  delete process.env[process.env.F1_UNSET];
  delete process.env.F1_UNSET;
  if (!isTheSession()) return {};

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
        restored.set(properties.sessionID, ask({ kind: "other", forgot: true, listens: true }));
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
