import type { Database } from "./database";

export interface Delivery {
  messageId: string;
  webhook: string;
  body: string;
  createdAt: Date;
}

export interface AlertState {
  open: { key: string; json: string }[];
  /** Oldest first. */
  deliveries: Delivery[];
  controllers: { engine: string; name: string }[];
}

/** Alerting works from memory, so that it outlives a full disk. This is its copy for the next start. */
export class AlertStore {
  constructor(private readonly db: Database) {}

  async load(): Promise<AlertState> {
    return {
      open: await this.db.openAlert.findMany(),
      deliveries: await this.db.delivery.findMany({ orderBy: { position: "asc" }, omit: { position: true } }),
      controllers: await this.db.seenController.findMany(),
    };
  }

  /** In one transaction, so that an alert is never stored without its messages. */
  async save({ open, deliveries, controllers }: AlertState): Promise<void> {
    const { db } = this;
    await db.$transaction([
      db.openAlert.deleteMany(),
      db.openAlert.createMany({ data: open }),
      db.delivery.deleteMany(),
      db.delivery.createMany({ data: deliveries.map((delivery, position) => ({ ...delivery, position })) }),
      db.seenController.deleteMany(),
      db.seenController.createMany({ data: controllers }),
    ]);
  }
}
