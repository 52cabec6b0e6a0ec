import { useQuery } from "@tanstack/react-query";
import { HardDrive } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/data/api";
import { ApiError } from "@/lib/client";
import { Banner } from "./banner";

const POLL_MS = 5000;

async function isStorageFull(signal: AbortSignal): Promise<boolean> {
  try {
    await api.getHealth({ signal });
    return false;
  } catch (error) {
    if (error instanceof ApiError && error.code === "storage-full") return true;
    throw error;
  }
}

export function StorageBanner(): ReactNode {
  const { data: full } = useQuery({
    queryKey: ["storage-full"],
    queryFn: ({ signal }) => isStorageFull(signal),
    refetchInterval: POLL_MS,
  });
  if (!full) return null;
  return (
    <Banner icon={HardDrive}>
      <p>
        <span className="font-semibold">The data folder&apos;s disk is full.</span> New runs are refused, and history is
        not up to date. Free some space, and limitproof carries on by itself.
      </p>
    </Banner>
  );
}
