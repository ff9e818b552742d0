import { call } from "../api.js";
import { useLoad } from "../loading.js";
import { actsAsAdmin } from "../session.js";

export const ADMIN = "admin"; // the built-in role

/** @typedef {{policy: Api.GetPolicyResponse, users: Api.User[], roles: string[], reload: () => void}} Access */

/**
 * The policy and the users, or only a manager's part of the policy, with the way to read them again after a change.
 * @returns {import("../loading.js").Loading<Access>}
 */
export function useAccess() {
  const loading = useLoad(async (signal) => {
    const [policy, { users }] = await Promise.all([
      call("Admin.GetPolicy", {}, signal),
      actsAsAdmin() ? call("Admin.ListUsers", {}, signal) : { users: [] },
    ]);
    return { policy, users, roles: policy.roles.map((role) => role.name) };
  }, []);
  return { ...loading, value: loading.value && { ...loading.value, reload: loading.reload } };
}
