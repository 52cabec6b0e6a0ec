import { KEEP_KEYS_SCRIPT, SIGN_IN } from "../contract";

const STYLE = `:root{color-scheme:light dark;font:15px/1.5 system-ui,sans-serif}
body{margin:0;min-height:100vh;display:grid;place-items:center;background:light-dark(#f7f7f8,#0e1013)}
main{box-sizing:border-box;width:min(26rem,100% - 2rem);padding:1.75rem;border-radius:.75rem;
border:1px solid light-dark(#e2e3e7,#292d33);background:light-dark(#fff,#16191d)}
h1{margin:0 0 .5rem;font-size:1.25rem}p{margin:0 0 1.25rem;color:light-dark(#555b66,#a3a9b3)}
[role=alert]{color:light-dark(#b42318,#ff9b90)}label{font-weight:500}
input,button{box-sizing:border-box;width:100%;margin-top:.4rem;padding:.55rem .75rem;border-radius:.5rem;font:inherit}
input{border:1px solid light-dark(#8b909a,#6a707a);background:none}
button{margin-top:1rem;border:0;font-weight:500;cursor:pointer;color:light-dark(#fff,#111);background:light-dark(#1a1d21,#eceef1)}`;

const PROBLEMS = {
  invalid: "That token is not valid. It may have been revoked.",
  ended: "You were signed out. Your token was revoked or given a new secret, or the sign-in was 30 days old.",
  metrics: "That token can read metrics alone. Use one with the read scope, or a wider one.",
};

/** Stands alone, so that nothing of the dashboard is served before sign-in. It holds no text from the request. */
export function signInPage(problem?: keyof typeof PROBLEMS): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>Sign in · limitproof</title><link rel="icon" href="data:,"><style>${STYLE}</style>
<main><h1>Sign in to limitproof</h1>
<p>Open the link that <code>limitproof link</code> prints, or paste a token.</p>
${problem ? `<p role="alert">${PROBLEMS[problem]}</p>` : ""}
<form method="post"><label>Token<input name="token" type="password" autocomplete="current-password" required autofocus></label>
<button>Sign in</button></form></main></html>`;
}

/** For a file's address that was typed or shared: asks again with this browser's own file key, or else signs in first. */
export function fileKeyPage(): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>Opening a file · limitproof</title><link rel="icon" href="data:,"><style>${STYLE}</style>
<main><h1>Opening the file</h1><p>If it does not show here, look in your downloads.</p><a href="/">Go to the dashboard</a></main>
<script>{${KEEP_KEYS_SCRIPT};const url=new URL(location.href),own=localStorage.getItem("${SIGN_IN.storage}")?.split(".")[1];
if(own&&url.searchParams.get("${SIGN_IN.fileKeyParam}")!==own)url.searchParams.set("${SIGN_IN.fileKeyParam}",own);else url.searchParams.set("token","");
location.replace(url)}</script></html>`;
}
