export type * from "../contract";
export { ApiError } from "./api-error";
export { Client, type ExportFormat, type RunOptions, type Session } from "./client";
export type { FollowOptions } from "./follow";
export { route, Transport, type CallOptions, type ClientOptions, type Query, type RequestOptions } from "./transport";
