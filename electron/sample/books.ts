/** The records of a small heating and cooling contractor. Every business in them is made up. */

export interface Account {
  id: string;
  name: string;
  type: 'commercial' | 'public';
  address: string;
  billing_email: string;
}

interface LineItem {
  description: string;
  quantity: number;
  unit_price: number;
}

interface Quote {
  id: string;
  account_id: string;
  title: string;
  line_items: LineItem[];
  total: number;
  status: 'open' | 'accepted';
  valid_until: string;
}

export interface WorkOrder {
  id: string;
  account_id: string;
  summary: string;
  amount: number;
  status: 'unscheduled' | 'scheduled' | 'completed';
  crew_id: string | null;
  starts_at: string | null;
  duration_minutes: number | null;
}

interface Invoice {
  id: string;
  account_id: string;
  description: string;
  total: number;
  status: 'draft' | 'sent' | 'paid';
  sent_to: string | null;
  due_on: string | null;
}

interface Agreement {
  uid: string;
  account_id: string;
  plan: string;
  yearly_price: number;
  status: 'active' | 'void';
  void_reason: string | null;
}

export interface Books {
  accounts: Account[];
  quotes: Quote[];
  workOrders: WorkOrder[];
  invoices: Invoice[];
  agreements: Agreement[];
  crews: { id: string; name: string; trades: string[] }[];
  prices: { description: string; unit_price: number }[];
}
